name: fasttext-bilstm
description: A BiLSTM on fastText vectors
base: word2vec-bilstm

vectors:
  method: fasttext
  window: 10
  least_count: 2
  epochs: 8
