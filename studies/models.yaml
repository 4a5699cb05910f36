name: models
description: Recipes side by side on one split
# The quick ones come first, so that a slow machine still gets an answer. "ensemble" stacks the others.
recipes: [ngram, tfidf-sgd, word2vec-logreg, fasttext-gbdt, bilstm, minilm, ensemble]
metric: macro_f1        # on val, by which the best is chosen
max_time: 10m           # for these recipes; with --recipes only --max-time sets a limit
keep: all               # or best: which models stay in the study's folder
