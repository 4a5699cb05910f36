"""Checkpoints as classifiers, and their ONNX exports. Each is made once, under the work folder."""

import logging
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

HUB_NAMES = {
    "mbert": "google-bert/bert-base-multilingual-cased",
    "minilm": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "xlmr": "FacebookAI/xlm-roberta-base",
    "sst2": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
}
INT8_SCALES = ["per-tensor", "per-channel"]

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def once(path: Path, make: Callable[[Path], None]) -> Path:
    if not path.exists():
        print(f"making {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            make(unfinished := Path(scratch) / path.name)
            unfinished.rename(path)
    return path


def classifier(work: Path, name: str) -> Path:
    """A checkpoint that has no head gets a seeded random one, which costs what a trained one does."""

    def make(folder: Path) -> None:
        torch.manual_seed(1)
        labels = {} if name == "sst2" else {"id2label": {0: "clean", 1: "abusive"}}
        AutoModelForSequenceClassification.from_pretrained(HUB_NAMES[name], **labels).save_pretrained(folder)
        AutoTokenizer.from_pretrained(HUB_NAMES[name]).save_pretrained(folder)

    return once(work / "checkpoints" / name, make)


class Logits(torch.nn.Module):
    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        # ONNX Runtime's optimiser does not recognise the trace of sdpa.
        self.model = AutoModelForSequenceClassification.from_pretrained(checkpoint, attn_implementation="eager")

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=ids, attention_mask=mask).logits


def require_fusions(path: Path, checkpoint: Path, attention: str) -> None:
    """The optimiser passes over what it does not recognise in silence, which would leave the peer slow."""
    layers = AutoConfig.from_pretrained(checkpoint).num_hidden_layers
    found = Counter(node.op_type for node in onnx.load(path).graph.node)
    for fused, count in {attention: layers, "BiasGelu": layers, "SkipLayerNormalization": 2 * layers}.items():
        if found[fused] != count:
            raise SystemExit(f"{path.name} has {found[fused]} {fused} nodes, not {count}: use the pinned requirements")


def onnx_float32(checkpoint: Path) -> Path:
    def make(path: Path) -> None:
        names, config = ["input_ids", "attention_mask"], AutoConfig.from_pretrained(checkpoint)
        ids, traced = torch.tensor([[5, 6, 7], [5, 6, 0]]), str(path.with_name("traced.onnx"))
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                Logits(checkpoint).eval(),
                (ids, ids.sign()),
                traced,
                input_names=names,
                dynamic_axes={name: {0: "rows", 1: "tokens"} for name in names},
                opset_version=17,
                dynamo=False,
            )
        optimize_model(traced, "bert", config.num_attention_heads, config.hidden_size).save_model_to_file(str(path))
        require_fusions(path, checkpoint, "Attention")

    return once(checkpoint.with_name(f"{checkpoint.name}-float32.onnx"), make)


def onnx_int8(checkpoint: Path, scales: str) -> Path:
    def make(path: Path) -> None:
        logging.getLogger().setLevel(logging.ERROR)  # it advises the optimising that has been done
        quantize_dynamic(
            onnx_float32(checkpoint),
            path,
            op_types_to_quantize=["MatMul", "Attention"],  # not the embeddings, which would lose precision for no speed
            per_channel=scales == "per-channel",
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        require_fusions(path, checkpoint, "QAttention")

    return once(checkpoint.with_name(f"{checkpoint.name}-int8-{scales}.onnx"), make)
