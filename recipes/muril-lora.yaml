name: muril-lora
description: MuRIL with LoRA on query and value
base: muril-top

transformer:
  frozen_layers: 0
  freeze_added: false
  adapter:
    rank: 10

train:
  rate: 5e-4
