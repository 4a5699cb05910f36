name: muril-qlora-all
description: MuRIL in NF4, with LoRA on every linear layer
base: muril-qlora

transformer:
  adapter:
    rank: 16
    alpha: 32
    targets: [all]

train:
  rate: 3e-4
