name: use-gbdt
description: Boosted trees on a USE-style deep averaging network
base: word2vec-gbdt

vectors:
  method: use
  epochs: 4
