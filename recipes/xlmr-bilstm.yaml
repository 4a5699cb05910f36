name: xlmr-bilstm
description: XLM-R under a BiLSTM
base: xlmr

neural:
  head: bilstm

train:
  batch: 256
