name: builtin
description: The built-in model, n-grams under a linear classifier
encoder: ngram
classifier: linear

text:
  urls: token
  mentions: token
  numbers: keep
  hashtags: split
  emoji: keep
  punctuation: keep
  html_entities: decode
  nfc: true
  lowercase: true
  max_repeat: 2
  fold: true
  undisguise: true
  transliterate: false
  language_tag: false

ngram:
  words: 0.6
  word_pairs: 1.7
  chars: 1
  sounds: 2.5
  sound_pairs: 1.2
  sound_chars: 1
  shapes: 0.5
  lexicon: 6
  context: 0.6
  char_lengths: [3, 4]
  sound_lengths: [3, 4]
  min_count: 2
  max_features: 240000

linear:
  solver: cg
  c: [0.07]
  emphasis: [0.5]
  max_steps: 50
  tolerance: 0.003

train:
  class_weights: threat=10
  threshold_goal: macro_f1
  drop_duplicates: false
  drop_empty: false
