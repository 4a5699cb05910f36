name: xlmr
description: XLM-R, fine-tuned whole
base: xlmr              # for a copy of this file, which need hold only what differs
encoder: transformer
classifier: neural

text:                   # "tameez recipes ngram" explains each step
  urls: drop
  mentions: drop
  numbers: drop
  hashtags: drop
  emoji: drop
  punctuation: drop
  html_entities: drop
  nfc: true
  lowercase: true
  max_repeat: 2
  fold: true
  undisguise: true
  transliterate: false
  language_tag: false

transformer:
  checkpoint: FacebookAI/xlm-roberta-base # ORG/NAME[@REVISION] on the hub, or a folder
  window: 128           # the most tokens read at once; training reads a text's first window
  covers: 0             # or a share such as 0.98: shortens the window to hold that many of the rows
  long_text: windows    # or cut: how much of a long text is scored
  frozen_layers: 0      # so many of the lowest, or half, or all; the embeddings freeze with them
  adapter:              # LoRA
    rank: 0             # 0 is none
    alpha: 16
    dropout: 0.1
    targets: [query, value] # of query, key, value, attention-output and feed-forward; or all
  quantise: none        # or nf4, for the layers that do not train
  added_tokens: []      # beside those that the text steps write
  freeze_added: false   # true spares frozen layers the backward pass that training those takes

neural:
  head: own             # the checkpoint's own; or first, mean or bilstm
  hidden: 128           # the width of first's hidden layer, or of each direction of bilstm
  dropout: 0.3          # in any head but own
  loss: softmax         # or binary: one logit for two classes

train:
  optimiser: adamw      # or adam or sgd
  rate: 2e-5
  momentum: 0.9
  decay: 0.01
  clip: 1               # the greatest length of a gradient; 0 is no limit
  batch: 512            # rows a step, which costs no memory
  epochs: 50
  schedule: plateau     # or linear, cosine or constant
  warm_up: 0            # a share of the run
  cut_after: 2          # epochs without a gain, after which plateau divides the rate
  cut_by: 10
  patience: 3           # epochs without a gain that end the run; 0 never does
  best_by: f1           # or loss, accuracy, balanced_accuracy, macro_f1, weighted_f1 or auc
  checks: 0             # validations an epoch; 0 is as many as cost little
  max_time: 0s          # for the whole run, such as 20m; 0s is no limit
  save_every: 2m        # the state that --resume goes on from
  class_weights: none   # or balanced, sqrt, or a list such as hate=3,offensive=2
  threshold_goal: macro_f1 # or weighted_f1, or accuracy
  drop_duplicates: true
  drop_empty: true
