name: muril
description: MuRIL, fine-tuned whole
base: xlmr

text:
  numbers: keep
  emoji: keep
  punctuation: keep
  fold: false
  undisguise: false

transformer:
  checkpoint: google/muril-base-cased

train:
  batch: 16
  epochs: 8
  schedule: linear
  warm_up: 0.1
  patience: 0
  best_by: macro_f1
  drop_empty: false
