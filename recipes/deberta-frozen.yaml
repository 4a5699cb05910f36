name: deberta-frozen
description: DeBERTa-v3-small with only its head trained, for sarcasm with --context-column
base: deberta-half

transformer:
  frozen_layers: all

train:
  rate: 1e-3
