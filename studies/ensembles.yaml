name: ensembles
description: Combinations of trained models, chosen on val
recipes: [ngram, tfidf-sgd, fasttext-gbdt, bilstm]
ensembles:
  methods: [vote, average, stack] # each joins all the models
  choose_among: 5       # and also the combination of so many of the best that does best on val; 0 tries none
