name: fasttext-lstm
description: An LSTM on fastText vectors
base: word2vec-lstm

vectors:
  method: fasttext
  window: 10
  least_count: 2
  epochs: 8
