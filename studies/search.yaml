name: search
description: Settings drawn at random, within a time budget
recipes: [ngram]
max_time: 5m
search:
  trials: 40            # the most for each recipe, beside the recipe as it is
  spaces:               # a recipe draws from each space that is for its encoder, its classifier or both
    - for: [ngram]
      values:
        ngram.words: [0.3, 0.6, 1.2]
        ngram.word_pairs: [0, 1, 1.7, 2.5]
        ngram.chars: [0.5, 1, 2]
        ngram.sounds: [0.7, 1.5, 2.5]
        ngram.sound_chars: [0, 0.5, 1]
        ngram.shapes: [0.8, 1.7, 2.5]
        ngram.char_lengths: ["1,4", "1,5", "2,6"]
        ngram.min_count: [1, 2, 3]
        train.class_weights: [none, sqrt, balanced]
    - for: [vectors]
      values:
        vectors.width: [100, 200, 300]
        vectors.window: [5, 10, 20]
        vectors.least_count: [1, 2, 4]
    - for: [gbdt]
      values:
        gbdt.rate: [0.01, 0.03, 0.1]
        gbdt.leaves: [15, 31, 63]
        gbdt.least_rows: [10, 20, 50]
    - for: [vectors, neural]
      values:
        train.rate: [3e-4, 1e-3, 3e-3]
        train.batch: [16, 32, 64]
        neural.dropout: [0.2, 0.35, 0.5]
        neural.hidden: [64, 128, 256]
    - for: [transformer, neural]
      values:
        train.rate: [2e-5, 4e-5, 8e-5, 1.5e-4]
        train.batch: [16, 32, 64]
        train.epochs: [2, 3, 4]
        neural.head: [own, mean]
    - for: [transformer, linear]
      values:
        train.class_weights: [none, sqrt, balanced]
keep: best
