name: mpnet
description: MPNet, fine-tuned whole
base: muril

transformer:
  checkpoint: microsoft/mpnet-base
