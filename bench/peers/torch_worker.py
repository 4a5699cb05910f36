"""PyTorch as a worker.

python torch_worker.py CHECKPOINT PRECISION
"""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification
from worker import serve


def main() -> None:
    model = AutoModelForSequenceClassification.from_pretrained(sys.argv[1], dtype=sys.argv[2], attn_implementation="sdpa")

    @torch.inference_mode()
    def step(ids: np.ndarray, mask: np.ndarray, threads: int) -> np.ndarray:
        # The setting belongs to the calling thread, and making it again would empty oneDNN's cache.
        if torch.get_num_threads() != threads:
            torch.set_num_threads(threads)
        return model(input_ids=torch.from_numpy(ids), attention_mask=torch.from_numpy(mask)).logits.float().numpy()

    serve(step, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
