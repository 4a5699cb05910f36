name: ensemble
description: Several models joined by stacking, a weighted average or a vote
encoder: models
classifier: ensemble
base: ngram
ngram: none
linear: none

ensemble:
  # Each is a model's folder, builtin, a checkpoint, or a recipe to train first on the same rows.
  members: [ngram, fasttext-gbdt, bilstm]
  method: stack         # or average, or vote
  # weights: [2, 1, 1]  # for a vote, whose weights are otherwise equal, or an average, which otherwise learns them

train:
  class_weights: none
  threshold_goal: macro_f1 # or weighted_f1, or accuracy
  folds: 0
