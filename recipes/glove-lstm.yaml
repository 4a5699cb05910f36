name: glove-lstm
description: An LSTM on GloVe vectors
base: word2vec-lstm

vectors:
  method: glove
