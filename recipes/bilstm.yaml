name: bilstm
description: A BiLSTM with a vocabulary of its own, which keeps emoji
base: word2vec-bilstm

text:
  urls: token
  mentions: token
  hashtags: keep
  html_entities: decode

vectors:
  method: own           # with vectors.from, a file's vectors are where those of its words start
  least_count: 2
  tuned: true
  length: 512
  covers: 0.98

train:
  rate: 1e-3            # published: 1e-4, whose AUC on sarc's val was 0.02 lower after 3 epochs
  epochs: 3
  decay: 1e-5
  drop_duplicates: false
