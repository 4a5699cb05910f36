name: fasttext-bilstm
description: A BiLSTM on fastText vectors
base: word2vec-bilstm

vectors:
  method: fasttext
