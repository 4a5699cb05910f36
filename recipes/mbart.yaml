name: mbart
description: mBART-50 as a classifier, fine-tuned whole
base: muril

transformer:
  checkpoint: facebook/mbart-large-50
