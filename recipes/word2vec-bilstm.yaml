name: word2vec-bilstm
description: A BiLSTM on Word2Vec vectors
base: word2vec-lstm

vectors:
  width: 300
  length: 128

neural:
  head: bilstm
  hidden: 256
  dropout: 0.5

train:
  rate: 4e-3            # published: 1e-3; together these three raised the AUC on trilingual-hate's val
  batch: 32
  epochs: 5             # published: 10
  schedule: linear      # published: constant
