"""Print what transformers makes of a few texts on real checkpoints, for internal/encoder/transformer/arch.

    python bench/reference/models.py ORG/NAME...

Each line is one model's token ids with its logits, hidden states and sentence vectors.
"""

import json
import sys
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

Json = dict[str, Any]

# Hidden states are kept for this many tokens of a text, evenly spaced.
KEPT_ROWS = 5

TEXTS = [
    ("What a lovely film, I would watch it again.",),
    ("yaar ye movie bilkul bakwas thi, paisa barbaad 😒",),
    ("படம் semma mass, but climax കുറച്ച് lag ആയി",),
    ("Was the match any good?", "Oh sure, nothing beats watching it rain for six hours."),
    ("ok",),
]


def listed(values: torch.Tensor) -> list[float]:
    return [round(value, 6) for value in values.flatten().tolist()]


@torch.no_grad()
def reference(name: str, texts: list[Json], frame: list[int], sentence: bool) -> Json:
    """Run each text alone, in float32. A text has `ids` and `types`."""
    has_head = AutoConfig.from_pretrained(name).architectures[0].endswith("ForSequenceClassification")
    kind = AutoModelForSequenceClassification if has_head else AutoModel
    model = kind.from_pretrained(name, dtype=torch.float32, attn_implementation="eager").eval()
    embedder = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": torch.float32}).eval() if sentence else None
    results = []
    for text in texts:
        ids = torch.tensor([text["ids"]])
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if getattr(model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = torch.tensor([text["types"]])
        rows = torch.linspace(0, ids.shape[1] - 1, KEPT_ROWS).long().unique()
        result = text | {"rows": rows.tolist(), "hidden": listed(model.base_model(**inputs).last_hidden_state[0, rows])}
        if has_head:
            result["logits"] = listed(model(**inputs).logits)
        if embedder:
            result["vector"] = listed(embedder(inputs)["sentence_embedding"])
        results.append(result)
    return {"frame": frame, "texts": results}


def main() -> None:
    for name in sys.argv[1:]:
        tokenizer = AutoTokenizer.from_pretrained(name)
        encoded = [tokenizer(*parts, return_token_type_ids=True) for parts in TEXTS]
        texts = [{"ids": text["input_ids"], "types": text["token_type_ids"]} for text in encoded]
        frame = tokenizer("")["input_ids"]
        print(json.dumps(reference(name, texts, frame, sentence=name.startswith("sentence-transformers/"))))


if __name__ == "__main__":
    main()
