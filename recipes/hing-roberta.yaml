name: hing-roberta
description: HingRoBERTa, an XLM-R that went on to learn Hinglish, fine-tuned whole
base: muril

transformer:
  checkpoint: l3cube-pune/hing-roberta-mixed
