name: fasttext-lstm
description: An LSTM on fastText vectors
base: word2vec-lstm

vectors:
  method: fasttext
