name: untrained
description: A pretrained encoder under a random head, frozen under a trained one, and fine-tuned
recipes: [minilm]
variants:
  - name: random-head
    for: [transformer, neural]
    set: [neural.head=mean, train.epochs=0]
  - name: frozen
    for: [transformer, neural]
    set: [transformer.frozen_layers=all, transformer.freeze_added=true, transformer.adapter.rank=0, neural.head=mean, train.rate=3e-3]
  - name: fine-tuned
    for: [transformer, neural]
keep: best
