"""Does what `tameez score -t` does, as a short PyTorch script would, for its start-up time and memory.

python torch_score.py CHECKPOINT TEXT

It stays in float32, whose weights are mapped: converting them to bfloat16 takes more memory, not less.
"""

import sys

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer


@torch.inference_mode()
def main() -> None:
    checkpoint, text = sys.argv[1:]
    tokens = AutoTokenizer.from_pretrained(checkpoint)(text, return_tensors="pt")
    print(AutoModelForSequenceClassification.from_pretrained(checkpoint)(**tokens).logits.softmax(1).tolist())


if __name__ == "__main__":
    main()
