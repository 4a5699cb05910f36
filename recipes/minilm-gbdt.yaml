name: minilm-gbdt
description: Boosted trees on the vectors of a sentence-transformers checkpoint
base: word2vec-gbdt
encoder: transformer
vectors: none

text:                   # no steps: the tokenizer gets the text as it was written
  urls: keep
  mentions: keep
  hashtags: keep
  html_entities: keep
  nfc: false
  lowercase: false
  max_repeat: 0

transformer:
  checkpoint: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 # ORG/NAME[@REVISION] on the hub, or a folder
