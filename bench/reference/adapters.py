"""Write what bitsandbytes and PEFT make of tiny inputs, for internal/engine/nf4 and internal/engine/lora.

HF_HUB_OFFLINE=1 python bench/reference/adapters.py    # in the repository's root
"""

import json
from functools import partial
from pathlib import Path
from unittest import mock

import torch
from bitsandbytes.functional import dequantize_4bit, quantize_4bit
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file
from transformers import AutoModelForSequenceClassification

MODELS = Path("internal/encoder/transformer/arch/testdata")
STEPS, RATE, DECAY = 10, 0.01, 0.1
# Of the dequantised values, one in so many is kept.
SAMPLE = 13


def write_nf4() -> None:
    """More than one group of scales, with a short last block, a block of zeros, an outlier and ties."""
    values = torch.randn(300, 64) * torch.rand(300, 1) / 10
    values[3], values[5, 7] = 0, -2.5
    values = values.flatten()[:-23].bfloat16()
    # The device-independent kernel takes each scale's nearest level. The one for CPUs rounds to 16 bits
    # first, and so takes the neighbour for about one scale in a thousand.
    operator = torch.ops.bitsandbytes.quantize_blockwise
    nearest = partial(operator.default._op_dk, torch.DispatchKey.CompositeExplicitAutograd)
    with mock.patch.object(operator, "default", nearest):
        codes, state = quantize_4bit(values.float(), blocksize=64, compress_statistics=True, quant_type="nf4")
    tensors = {
        "values": values,
        "codes": codes.flatten().bfloat16(),  # two to a byte, the first on top
        "scales": state.absmax.bfloat16(),
        "scale_levels": state.state2.code,
        "sample": dequantize_4bit(codes, state)[::SAMPLE].contiguous(),
    }
    save_file(tensors, "internal/engine/nf4/testdata/model.safetensors")


def write_training(name: str, config: LoraConfig) -> None:
    """Save the trained weights at the start and at the end, with the first step's logits and gradients."""
    base = AutoModelForSequenceClassification.from_pretrained(MODELS / name, dtype=torch.float32)
    model = get_peft_model(base, config).eval()
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    groups = [{"params": [w for w in trained if w.dim() == dim], "weight_decay": DECAY * (dim - 1)} for dim in (1, 2)]
    optimiser = torch.optim.AdamW(groups, lr=RATE)
    texts = json.loads((MODELS / name / "reference.json").read_text())["texts"]
    tensors: dict[str, torch.Tensor] = {}

    def keep(kind: str, state: dict[str, torch.Tensor]) -> None:
        for key, value in get_peft_model_state_dict(model, state, save_embedding_layers=False).items():
            tensors[f"{kind}/{key.removeprefix('base_model.model.')}"] = value.clone()

    keep("start", model.state_dict())
    for step in range(STEPS):
        optimiser.zero_grad()
        logits = torch.cat([model(input_ids=torch.tensor([text["ids"]])).logits for text in texts])
        torch.nn.functional.cross_entropy(logits, torch.arange(len(texts)) % logits.shape[1]).backward()
        if step == 0:
            tensors["logits"] = logits.detach()
            keep("gradient", {key: weight.grad for key, weight in model.named_parameters() if weight.requires_grad})
        optimiser.step()
    keep("end", model.state_dict())
    save_file(tensors, f"internal/engine/lora/testdata/{name}.safetensors")


def main() -> None:
    torch.manual_seed(1)
    write_nf4()
    # B starts at random too, or A would have no gradient to compare.
    common = {"task_type": "SEQ_CLS", "init_lora_weights": False}
    write_training("bert", LoraConfig(r=3, lora_alpha=5, target_modules=["query", "value"], **common))
    write_training("llama", LoraConfig(r=2, lora_alpha=3, use_rslora=True, target_modules="all-linear", **common))


if __name__ == "__main__":
    main()
