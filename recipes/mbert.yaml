name: mbert
description: Multilingual BERT, fine-tuned whole
base: xlmr

transformer:
  checkpoint: google-bert/bert-base-multilingual-cased
