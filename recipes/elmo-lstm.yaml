name: elmo-lstm
description: An LSTM on a learnt mix of the layers of an ELMo-style language model
base: word2vec-lstm

vectors:
  method: elmo
  width: 200
  epochs: 3
  length: 200

train:
  optimiser: sgd
