name: ngram
description: Word, character and sound n-grams under a calibrated linear classifier
encoder: ngram
classifier: linear

text:
  urls: token           # keep, drop, or token for <URL>
  mentions: token       # keep, drop, or token for <USER>
  numbers: keep         # keep, drop, or token for <NUM>
  hashtags: split       # keep, drop, or split into words
  emoji: keep           # keep or drop
  punctuation: keep     # keep or drop
  html_entities: decode # keep, drop or decode
  nfc: true
  lowercase: true
  max_repeat: 2         # cuts a run of one character to this length; 0 leaves it
  fold: true            # look-alike letters, invisible characters, fancy alphabets
  undisguise: true      # sh1t, f**k, s p a c e d
  transliterate: false
  language_tag: false

ngram:
  # The weight of each family of features; 0 leaves it out.
  words: 0.6
  word_pairs: 1.7
  chars: 1
  sounds: 1.5           # a word's sound key, the same in every spelling and script
  sound_pairs: 1.2
  sound_chars: 1
  shapes: 1.7           # capitals, punctuation and length
  lexicon: 1.5          # the severity and category of listed words
  context: 0.6          # words of the parent comment, with --context-column
  char_lengths: [1, 5]
  sound_lengths: [3, 5]
  min_count: 2
  max_features: 2000000

# meta:                 # other columns to learn from, as with --feature-column
#   columns: [score, forum, posted]
#   categories: []      # and numbers, times: these overrule the kind that a column's values suggest
#   bins: 16            # the ranges that a number or a time is cut into
#   min_count: 5        # a category with fewer rows is rare
#   max_categories: 200
#   weight: 0.15        # of each column, beside the text's 1

linear:
  solver: cg            # cg, or sgd
  # loss: hinge         # or logistic
  c: [0.07, 0.18, 0.45, 1.5] # each is tried on val; smaller regularises more
  emphasis: [0.5]       # the power of a feature's naive-Bayes log ratio that scales it
  inherit: [0.35, 1]    # with --from, the share of that model's weights to start from
  max_steps: 80
  tolerance: 0.003

train:
  class_weights: balanced # or none, sqrt, or a list such as hate=3,offensive=2
  threshold_goal: macro_f1 # or weighted_f1, or accuracy
  folds: 5              # with under 300 val rows, also calibrate on folds of the training rows
  drop_duplicates: false
  drop_empty: false
