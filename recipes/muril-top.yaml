name: muril-top
description: MuRIL with only its top three layers trained, on text with a language tag
base: minilm

text:
  urls: token
  mentions: token
  numbers: token
  nfc: true
  max_repeat: 2
  language_tag: true

transformer:
  checkpoint: google/muril-base-cased
  frozen_layers: 9
  freeze_added: true    # so that no gradient need pass through the frozen layers

neural:
  head: first
  hidden: 256
  loss: binary

train:
  rate: 1e-4            # the rate, batch, epochs and schedule were not published
  class_weights: balanced
