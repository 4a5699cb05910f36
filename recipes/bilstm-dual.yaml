name: bilstm-dual
description: One BiLSTM for the comment and one for its parent, for sarcasm with --context-column
base: bilstm

neural:
  head: dual
