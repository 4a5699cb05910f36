"""What transformers and PEFT make of tameez's exports, and adapters for tameez to load, for the tests of cmd/tameez.

python bench/reference/export.py make FOLDER < texts.json    # tiny bases in FOLDER/bases, and adapters beside them
python bench/reference/export.py run < jobs.json             # the code in each export's README.md
"""

import contextlib
import json
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

Scores = list[dict[str, float]]

TOKENIZER = Path(__file__).parents[2] / "internal/model/modeltest/testdata/two"
COMMON = {"vocab_size": 39, "max_position_embeddings": 32, "pad_token_id": 0}
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.2}
ENCODER = SIZES | {"intermediate_size": 32}
BASES = {
    "bert": ENCODER,
    "xlm-roberta": ENCODER,
    "llama": ENCODER,
    "distilbert": SIZES | {"hidden_dim": 32},
    "deberta-v2": ENCODER
    | {"vocab_size": 48, "pooler_hidden_size": 32, "relative_attention": True, "pos_att_type": "p2c|c2p"},
    "mbart": {"d_model": 32, "eos_token_id": 3, "init_std": 0.2, "scale_embedding": True}
    | {
        f"{side}_{key}": n
        for side in ("encoder", "decoder")
        for key, n in [("layers", 1), ("attention_heads", 2), ("ffn_dim", 32)]
    },
}
# Each has a base, a number of labels, tokens to add, and its own settings.
ADAPTERS = {
    "plain": ("bert", 2, [], {"target_modules": ["query", "value"]}),
    "grown": ("xlm-roberta", 3, ["<ta>"], {"target_modules": "all-linear", "use_rslora": True}),
    "rows": ("llama", 3, ["<ta>"], {"trainable_token_indices": [39, 7]}),
    "shrunk": ("deberta-v2", 2, ["<ta>"], {"modules_to_save": ["pooler"]}),
}


@torch.no_grad()
def make(folder: Path, texts: list[str]) -> dict[str, Scores]:
    torch.manual_seed(1)
    for kind, sizes in BASES.items():
        AutoModel.from_config(AutoConfig.for_model(kind, **COMMON | sizes)).save_pretrained(folder / "bases" / kind)
        AutoTokenizer.from_pretrained(TOKENIZER).save_pretrained(folder / "bases" / kind)
    answers = {}
    for name, (kind, labels, added, settings) in ADAPTERS.items():
        tokenizer = AutoTokenizer.from_pretrained(folder / "bases" / kind)
        base = AutoModelForSequenceClassification.from_pretrained(folder / "bases" / kind, num_labels=labels)
        if added:
            tokenizer.add_tokens(added)
            tokenizer.save_pretrained(folder / name)
            base.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        model = get_peft_model(base, LoraConfig(task_type="SEQ_CLS", r=2, **settings)).eval()
        for weight in model.parameters():
            if weight.requires_grad:
                weight += 0.2 * torch.randn_like(weight)
        model.save_pretrained(folder / name, save_embedding_layers=False if name == "rows" else "auto")
        rows = [model(**tokenizer(text, truncation=True, return_tensors="pt")).logits[0].softmax(0) for text in texts]
        answers[name] = [{f"LABEL_{i}": score for i, score in enumerate(row.tolist())} for row in rows]
    return answers


def run(job: dict[str, Any]) -> dict[str, Scores]:
    """Score by the README's code and, for a whole checkpoint, by a pipeline too."""
    with contextlib.chdir(job["Folder"]):
        names: dict[str, Any] = {}
        exec(Path("README.md").read_text().split("```python")[1].split("```")[0], names)
        answers = {"Code": [names["scores"](*filter(None, [c["Text"], c["Context"]])) for c in job["Comments"]]}
        if Path("model.safetensors").exists():
            classify = pipeline("text-classification", model=".", top_k=None, truncation=True, device="cpu")
            inputs = [{"text": c["Text"], "text_pair": c["Context"] or None} for c in job["Comments"]]
            answers["Pipeline"] = [{entry["label"]: entry["score"] for entry in row} for row in classify(inputs)]
        return answers


if __name__ == "__main__":
    warnings.filterwarnings("error", "Found missing adapter keys")
    given = json.load(sys.stdin)
    with contextlib.redirect_stdout(sys.stderr):
        result = make(Path(sys.argv[2]), given) if sys.argv[1] == "make" else [run(job) for job in given]
    json.dump(result, sys.stdout)
