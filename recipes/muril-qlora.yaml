name: muril-qlora
description: MuRIL in NF4, with LoRA on query and value
base: muril-lora

transformer:
  adapter:
    rank: 8
  quantise: nf4
