name: tfidf-sgd
description: The plain baseline of word TF-IDF and a linear classifier fitted by SGD
base: ngram

text:
  hashtags: keep
  punctuation: drop
  max_repeat: 0
  fold: false
  undisguise: false

ngram:
  words: 1
  word_pairs: 0
  chars: 0
  sounds: 0
  sound_pairs: 0
  sound_chars: 0
  shapes: 0
  lexicon: 0
  min_count: 1

linear:
  solver: sgd
  c: [0.2, 0.5, 1.2]
  emphasis: [0]
  max_steps: 30
  tolerance: 0.001

train:
  class_weights: none
