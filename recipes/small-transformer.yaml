name: small-transformer
description: A transformer of two layers that learns from nothing, on a comment and any parent
base: bilstm

vectors:
  width: 192

neural:
  head: transformer
  layers: 2
  heads: 12
  hidden: 256           # the width of its feed-forward layers
  pooling: mean
  dropout: 0.1

train:
  optimiser: adamw
  rate: 5e-4
  decay: 2e-4
  schedule: cosine
  warm_up: 0.1
  epochs: 3
