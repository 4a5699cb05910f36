"""PyTorch as a worker that trains. bench/training does the same for tameez.

python torch_trainer.py CHECKPOINT METHOD VARIANT
"""

import json
import sys
import time

import torch
from method import BFLOAT16_BASE, SPARSE, Method
from torch.nn.utils import clip_grads_with_norm_, get_total_norm
from transformers import AutoModelForSequenceClassification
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


class Learner:
    def __init__(self, checkpoint: str, method: Method, variant: str) -> None:
        dtype = torch.bfloat16 if variant == BFLOAT16_BASE else torch.float32
        model = AutoModelForSequenceClassification.from_pretrained(checkpoint, dtype=dtype, attn_implementation="sdpa")
        words = model.get_input_embeddings()
        words.sparse = variant == SPARSE
        self.model, self.clip = (with_adapters(model, method) if method.rank else model).train(), method.clip
        self.weights = [weight for weight in self.model.parameters() if weight.requires_grad]
        for weight in self.weights:
            weight.data = weight.data.float()
        dense = [weight for weight in self.weights if not (words.sparse and weight is words.weight)]
        groups = [
            {"params": [weight for weight in dense if weight.dim() > 1], "weight_decay": method.decay},
            {"params": [weight for weight in dense if weight.dim() == 1], "weight_decay": 0.0},
        ]
        self.optimisers: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, method.rate, fused=True)]
        if words.sparse:  # AdamW takes no sparse gradients, so this table is spared its decay
            self.optimisers.append(torch.optim.SparseAdam([words.weight], method.rate))

    def step(self, ids: torch.Tensor, mask: torch.Tensor, labels: torch.Tensor) -> float:
        with torch.autocast("cpu", torch.bfloat16):
            loss = self.model(input_ids=ids, attention_mask=mask, labels=labels).loss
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


def main() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(CORES)
    learner = Learner(sys.argv[1], Method(**json.loads(sys.argv[2])), sys.argv[3])
    trained = sum(weight.numel() for weight in learner.weights)
    for line in sys.stdin:
        inputs = [
            (*map(torch.from_numpy, padded([c["ids"] for c in batch])), torch.tensor([c["label"] for c in batch]))
            for batch in json.loads(line)["batches"]
        ]
        start = time.perf_counter()
        losses = [learner.step(*batch) for batch in inputs]
        reply(Answer(time.perf_counter() - start, losses=losses, trained=trained))


if __name__ == "__main__":
    main()
