name: word2vec-gbdt
description: Boosted trees on the mean of Word2Vec vectors
base: word2vec-logreg
classifier: gbdt
linear: none

gbdt:
  trees: 500
  rate: 0.01
  depth: 8
  leaves: 63
  least_rows: 20        # in a leaf
  bins: 255
  row_share: 0.8
  column_share: 0.8
  goss: {top: 0, other: 0} # shares of rows, by the size of their gradients; a top of 0 is off
  bundle: false         # lets columns that are never set together share a histogram
  l1: 0.1
  l2: 0.2
  patience: 50          # trees without a gain on val that end the run; published: 0, which never does
