"""PyTorch as a worker that trains. bench/training does the same for tameez.

python torch_trainer.py CHECKPOINT METHOD VARIANT
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from method import BFLOAT16_BASE, SPARSE, Method
from torch.nn.utils import clip_grads_with_norm_, get_total_norm
from worker import CORES, Answer, padded, reply


def with_adapters(model: torch.nn.Module, method: Method) -> torch.nn.Module:
    import peft  # late, so that full fine-tuning is not charged its memory

    config = peft.LoraConfig(
        r=method.rank,
        lora_alpha=method.alpha,
        lora_dropout=method.dropout,
        target_modules=["query", "value"],
        modules_to_save=["pooler", "classifier"],
    )
    model = peft.get_peft_model(model, config)
    for module in model.modules():
        if isinstance(module, peft.tuners.lora.LoraLayer):
            module.cast_input_dtype_enabled = False  # autocast would only cast the inputs back
    return model


@dataclass
class Stepper:
    loss: Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]
    weights: list[torch.nn.Parameter]
    optimisers: list[torch.optim.Optimizer]
    clip: float

    def step(self, ids: torch.Tensor, mask: torch.Tensor, labels: torch.Tensor) -> float:
        loss = self.loss(ids, mask, labels)
        loss.backward()
        for weight in self.weights:
            if weight.grad.is_sparse:
                weight.grad = weight.grad.coalesce()
        length = get_total_norm([w.grad.values() if w.grad.is_sparse else w.grad for w in self.weights])
        clip_grads_with_norm_(self.weights, self.clip, length)
        for optimiser in self.optimisers:
            optimiser.step()
            optimiser.zero_grad()
        return loss.item()


def fine_tuner(checkpoint: str, method: Method, variant: str) -> Stepper:
    from transformers import AutoModelForSequenceClassification  # late, as the BiLSTM's worker has no use for it

    dtype = torch.bfloat16 if variant == BFLOAT16_BASE else torch.float32
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint, dtype=dtype, attn_implementation="sdpa")
    words = model.get_input_embeddings()
    words.sparse = variant == SPARSE
    model = (with_adapters(model, method) if method.rank else model).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    for weight in weights:
        weight.data = weight.data.float()
    dense = [weight for weight in weights if not (words.sparse and weight is words.weight)]
    groups = [
        {"params": [weight for weight in dense if weight.dim() > 1], "weight_decay": method.decay},
        {"params": [weight for weight in dense if weight.dim() == 1], "weight_decay": 0.0},
    ]
    optimisers: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, method.rate, fused=True)]
    if words.sparse:  # AdamW takes no sparse gradients, so this table is spared its decay
        optimisers.append(torch.optim.SparseAdam([words.weight], method.rate))

    def loss(ids: torch.Tensor, mask: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            return model(input_ids=ids, attention_mask=mask, labels=labels).loss

    return Stepper(loss, weights, optimisers, method.clip)


def serve(stepper: Stepper) -> None:
    torch.set_num_threads(CORES)
    trained = sum(weight.numel() for weight in stepper.weights)
    for line in sys.stdin:
        inputs = [
            (*map(torch.from_numpy, padded([c["ids"] for c in batch])), torch.tensor([c["label"] for c in batch]))
            for batch in json.loads(line)["batches"]
        ]
        start = time.perf_counter()
        losses = [stepper.step(*batch) for batch in inputs]
        reply(Answer(time.perf_counter() - start, losses=losses, trained=trained))


if __name__ == "__main__":
    torch.manual_seed(1)
    serve(fine_tuner(sys.argv[1], Method(**json.loads(sys.argv[2])), sys.argv[3]))
