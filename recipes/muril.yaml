name: muril
description: MuRIL, fine-tuned whole
base: xlmr

# Done, as published: links, mentions, hashtags and HTML entities are dropped, text is put in lower case,
# a run of one letter is cut to two, and duplicate rows are dropped.
# Not done: "normalise transliteration", which gives the variants of a romanised word (nahi, nahin, nhi) one
# spelling. Each reaches the tokenizer as it was spelt. text.transliterate is another thing: it writes native
# scripts in Latin letters, and stays off, as these checkpoints learnt those scripts.
# Nor do the language and the lexicon's severities reach the model: "tameez normalize" only shows them.
text:
  numbers: keep
  emoji: keep
  punctuation: keep
  fold: false
  undisguise: false

transformer:
  checkpoint: google/muril-base-cased

train:
  batch: 16
  epochs: 8
  schedule: linear
  warm_up: 0.1
  patience: 0
  best_by: macro_f1
  drop_empty: false
