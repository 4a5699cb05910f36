name: fasttext-gbdt
description: Boosted trees on the mean of fastText vectors
base: word2vec-gbdt

vectors:
  method: fasttext
  window: 10
  least_count: 2
  epochs: 8
