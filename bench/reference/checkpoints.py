"""Write the tiny weights files that the tests of internal/hub/checkpoint read, with PyTorch's values for them.

python bench/reference/checkpoints.py internal/hub/checkpoint/testdata
"""

import json
import sys
from collections import OrderedDict
from pathlib import Path

import torch
from huggingface_hub import save_torch_state_dict
from safetensors.torch import save_file

State = dict[str, torch.Tensor]


def state_dict() -> State:
    """Every type, and every way for a tensor to lie in its storage."""
    torch.manual_seed(0)
    state = torch.nn.Linear(3, 2).state_dict()  # an OrderedDict with _metadata, as models have
    for name, dtype in {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "f64": torch.float64}.items():
        block = torch.randn(2, 3, 5, dtype=dtype)
        state[name] = block
        state[f"{name}.permuted"] = block.permute(2, 0, 1)
    state["tied"] = state["weight"]
    state["offset"] = state["f32"][1]
    state["stepped"] = state["f16"][:, 1:, ::2]
    state["transposed"] = state["weight"].T
    state["broadcast"] = state["bias"].expand(3, 2)
    state["parameter"] = torch.nn.Parameter(torch.randn(3))
    state["scalar"] = torch.tensor(2.5)
    state["empty"] = torch.zeros(0, 4)
    state["extremes"] = torch.tensor([65504, -6e-8, 3e-5, 6.2e-5, 0], dtype=torch.float16)
    state["position_ids"] = torch.arange(5).expand(1, -1)
    state["int8"] = torch.tensor([1, -2, 3], dtype=torch.int8)
    state["float8"] = torch.ones(3).to(torch.float8_e4m3fn)
    return state


def describe(tensor: torch.Tensor) -> dict[str, list[int] | list[float] | None]:
    is_readable = tensor.is_floating_point() and tensor.element_size() > 1
    return {"shape": list(tensor.shape), "values": tensor.float().flatten().tolist() if is_readable else None}


def main(out: Path) -> None:
    def folder(name: str) -> Path:
        (out / name).mkdir(parents=True, exist_ok=True)
        return out / name

    state = state_dict()
    dense = OrderedDict(
        (name, tensor.detach().clone(memory_format=torch.contiguous_format)) for name, tensor in state.items()
    )
    torch.save(state, folder("zip") / "pytorch_model.bin")
    torch.save(dict(state), folder("zip-protocol-4") / "pytorch_model.bin", pickle_protocol=4)
    torch.save(state, folder("legacy") / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    save_file(dense, folder("safetensors") / "model.safetensors", metadata={"format": "pt", "shape": "any text"})
    save_torch_state_dict(dense, folder("safetensors-shards"), max_shard_size=700)
    save_torch_state_dict(dense, folder("zip-shards"), max_shard_size=700, safe_serialization=False)

    refused = folder("refused")
    torch.save(torch.nn.Linear(1, 1), refused / "module.bin")
    torch.save({"epoch": 3, "loss": 0.5, "model": {"w": torch.ones(1)}}, refused / "nested.bin")
    torch.save({"w": torch.ones(1)._neg_view()}, refused / "negated.bin")
    lines = (f"{json.dumps(name)}: {json.dumps(describe(tensor))}" for name, tensor in state.items())
    (out / "values.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
