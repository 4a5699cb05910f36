name: word2vec-lstm
description: An LSTM on Word2Vec vectors
base: word2vec-logreg
classifier: neural
linear: none

vectors:
  tuned: false          # true lets the vectors go on learning, from the labels
  length: 100           # the most words read at once; a longer text is scored in windows
  covers: 0             # or a share such as 0.98: shortens the length to hold that many of the rows

neural:
  head: lstm            # or bilstm, dual, transformer or mean
  hidden: 128
  pooling: max          # or mean
  input_dropout: 0.2
  dropout: 0.2
  loss: binary

train:                  # "tameez recipes xlmr" explains each setting
  optimiser: adam
  rate: 1e-2
  momentum: 0.9
  decay: 0
  clip: 1
  batch: 16
  epochs: 30
  schedule: constant
  warm_up: 0
  cut_after: 2
  cut_by: 10
  patience: 3           # published: none; the best epoch is kept either way
  best_by: auc
  checks: 0
  max_time: 0s
  save_every: 2m
