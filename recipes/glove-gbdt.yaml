name: glove-gbdt
description: Boosted trees on the mean of GloVe vectors
base: word2vec-gbdt

vectors:
  method: glove
