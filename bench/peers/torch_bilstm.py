"""PyTorch as a worker that trains a BiLSTM. Its batches are padded and not packed, which is its fastest way.

python torch_bilstm.py WORDS tuned|frozen bfloat16|float32
"""

import sys

import torch
from torch_trainer import Stepper, serve


class BiLSTM(torch.nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.words = torch.nn.Embedding(words, 300, sparse=True)
        self.lstm = torch.nn.LSTM(300, 256, bidirectional=True, batch_first=True)
        self.output = torch.nn.Linear(512, 2)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states, _ = self.lstm(torch.nn.functional.dropout(self.words(ids), 0.2))
        pooled = states.masked_fill(mask[..., None] == 0, -1).max(1).values
        return self.output(torch.nn.functional.dropout(pooled, 0.5))


def main() -> None:
    torch.manual_seed(1)
    model, tuned = BiLSTM(int(sys.argv[1])), sys.argv[2] == "tuned"
    model.words.requires_grad_(tuned)
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.Adam([*model.lstm.parameters(), *model.output.parameters()], 1e-3, fused=True)
    ]
    if tuned:
        optimisers.append(torch.optim.SparseAdam([model.words.weight], 1e-3))

    def loss(ids: torch.Tensor, mask: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=sys.argv[3] == "bfloat16"):
            return torch.nn.functional.cross_entropy(model(ids, mask), labels)

    serve(Stepper(loss, [weight for weight in model.parameters() if weight.requires_grad], optimisers, 1))


if __name__ == "__main__":
    main()
