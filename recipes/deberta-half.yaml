name: deberta-half
description: DeBERTa-v3-small with half its layers frozen, for sarcasm with --context-column
base: minilm

transformer:
  checkpoint: microsoft/deberta-v3-small
  window: 512
  covers: 0.98
  frozen_layers: half

train:
  rate: 5e-5            # the rate, batch, epochs and schedule were not published
  epochs: 3
  best_by: accuracy
  threshold_goal: accuracy
