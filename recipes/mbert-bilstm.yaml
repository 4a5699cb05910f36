name: mbert-bilstm
description: Multilingual BERT under a BiLSTM
base: mbert

neural:
  head: bilstm
