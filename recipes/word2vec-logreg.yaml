name: word2vec-logreg
description: Logistic regression on the mean of Word2Vec vectors
base: word2vec-logreg   # for a copy of this file, which need hold only what differs
encoder: vectors
classifier: linear

text:                   # "tameez recipes ngram" explains each step
  urls: drop
  mentions: drop
  numbers: keep
  hashtags: drop
  emoji: keep
  punctuation: keep
  html_entities: drop
  nfc: true
  lowercase: true
  max_repeat: 2
  fold: false
  undisguise: false
  transliterate: false
  language_tag: false

vectors:
  method: word2vec      # or cbow, glove, fasttext, use or elmo; under a network also own
  from: ""              # a file of vectors, or a folder from "tameez pretrain"; else they are learnt from the text
  width: 100
  window: 20            # words on each side; a wide one tells more of the topic
  least_count: 3        # uses that a word needs to get a vector
  most_words: 200000    # of a file's words, or in the vocabulary of own, use and elmo
  epochs: 15
  negatives: 5
  sample: 0.001         # thins out words whose share of the text is above it
  rate: 0               # 0 is the method's usual one
  shortest: 3           # characters in a subword of fasttext
  longest: 6

linear:
  solver: cg
  loss: logistic
  c: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3] # each is tried on val; smaller regularises more
  emphasis: [0]
  inherit: [1]
  max_steps: 200
  tolerance: 0.0001

train:
  class_weights: none   # or balanced, sqrt, or a list such as hate=3,offensive=2
  threshold_goal: macro_f1 # or weighted_f1, or accuracy
  drop_duplicates: true
  drop_empty: false
