name: elmo-gbdt
description: Boosted trees on an ELMo-style language model
base: word2vec-gbdt

vectors:
  method: elmo
  width: 200
  epochs: 3

gbdt:
  row_share: 1
  goss: {top: 0.2, other: 0.1}
  bundle: true
