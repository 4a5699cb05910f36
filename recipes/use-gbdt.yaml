name: use-gbdt
description: Boosted trees on a USE-style deep averaging network
base: word2vec-gbdt

vectors:
  method: use
  width: 128
  epochs: 10
