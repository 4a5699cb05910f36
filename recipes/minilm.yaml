name: minilm
description: A small multilingual transformer that trains in minutes on a laptop
base: xlmr

text:                   # no steps: the tokenizer gets the text as it was written
  urls: keep
  mentions: keep
  numbers: keep
  hashtags: keep
  emoji: keep
  punctuation: keep
  html_entities: keep
  nfc: false
  lowercase: false
  max_repeat: 0
  fold: false
  undisguise: false

transformer:
  checkpoint: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2

train:
  rate: 8e-5
  batch: 32
  epochs: 4
  schedule: linear
  warm_up: 0.1
  patience: 0
  best_by: macro_f1
  drop_duplicates: false
  drop_empty: false
