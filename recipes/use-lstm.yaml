name: use-lstm
description: An LSTM on the word states of a USE-style deep averaging network
base: word2vec-lstm

vectors:
  method: use
  epochs: 4
