name: sarvam
description: Sarvam-1, a decoder of two billion parameters, as a classifier with QLoRA
base: muril

# No settings were published. Training it whole would take over 40 GB.
transformer:
  checkpoint: sarvamai/sarvam-1
  adapter:
    rank: 16
    alpha: 32
    dropout: 0.05
    targets: [all]
  quantise: nf4

train:
  rate: 2e-4
  epochs: 2
