name: glove-bilstm
description: A BiLSTM on GloVe vectors
base: word2vec-bilstm

vectors:
  method: glove
