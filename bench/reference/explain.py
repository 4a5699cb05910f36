"""What shap, lime and Captum make of tiny models, for the tests of explanations.

python bench/reference/explain.py internal
"""

import json
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import shap
import torch
from captum.attr import LayerIntegratedGradients
from lime.lime_text import LimeTextExplainer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

# Each is a checkpoint of modeltest, a label, a text and its context.
CASES = [
    ("two", "abusive", "GADHA hai kya yaar", ""),
    ("two", "clean", "thanks bhai lovely video bhai", ""),
    ("two", "abusive", "maarunga sab idiots aaj", "kya scene"),
    ("many", "insult", "this moron team kal stab match dekho", ""),
    ("many", "threat", "phir todunga", "idiot team"),
]
ARCHITECTURES = ["bart", "deberta-v3", "llama", "mbart", "mpnet", "roberta"]
# The token that the paths of those start from.
START = 5
LINEAR_TEXTS = [
    "tu",
    "tu bada gadha hai",
    "gadha tu gadha tu hai gadha",
    "hai hai hai tu",
    "bada naya gadha bada hai tu bada",
]


def listed(values: np.ndarray | torch.Tensor) -> list[float]:
    return [float(f"{value:.7g}") for value in values.flatten().tolist()]


def shapley(worth: Callable[[np.ndarray], float], players: int) -> list[float]:
    def game(masks: np.ndarray) -> np.ndarray:
        return np.array([worth(mask > 0.5) for mask in masks])

    explainer = shap.ExactExplainer(game, shap.maskers.Independent(np.zeros((1, players))))
    return listed(explainer(np.ones((1, players)), silent=True).values)


def checkpoint_case(folder: Path, label: str, text: str, context: str) -> dict:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, attn_implementation="eager").eval()
    column, words = {name: i for i, name in model.config.id2label.items()}[label], text.split()

    def encode(texts: list[str]) -> dict:
        return tokenizer(texts, [context] * len(texts) if context else None, padding=True, return_tensors="pt")

    @torch.no_grad()
    def scores(texts: list[str]) -> np.ndarray:
        return model(**encode(texts)).logits.softmax(-1).double().numpy()

    def lime(samples: int, score: Callable[[list[str]], np.ndarray]) -> tuple[list[float], float]:
        explainer = LimeTextExplainer(feature_selection="none", random_state=1)
        found = explainer.explain_instance(text, score, labels=[column], num_samples=samples)
        weights = dict(found.as_list(column))
        return [weights[word] for word in words], found.intercept[column]

    drawn: list[str] = []
    few, few_intercept = lime(24, lambda texts: drawn.extend(texts) or scores(texts))
    inputs = encode([text])
    ids, moves = inputs["input_ids"], torch.tensor([part == 0 for part in inputs.sequence_ids()])
    captum = LayerIntegratedGradients(
        lambda ids, types: model(input_ids=ids, token_type_ids=types).logits.softmax(-1), model.get_input_embeddings()
    )
    start = ids.masked_fill(moves, tokenizer.pad_token_id)
    by_token = captum.attribute(ids, start, target=column, additional_forward_args=inputs["token_type_ids"]).sum(-1)[0]
    owners = torch.tensor([word or 0 for word in inputs.word_ids()])
    return {
        "Model": folder.name,
        "Label": label,
        "Comment": {"Text": text, "Context": context},
        "SHAP": shapley(lambda kept: scores([" ".join(np.array(words)[kept])])[0, column], len(words)),
        "LIME": listed(np.array(lime(20_000, scores)[0])),
        "IG": listed(torch.zeros(len(words)).index_add(0, owners, by_token.detach().float())),
        "Fit": {"Texts": drawn, "Scores": listed(scores(drawn)[:, column]), "Weights": few, "Intercept": few_intercept},
    }


def by_token(logits: Callable[[torch.Tensor], torch.Tensor], tables: list[torch.nn.Module], ids: list[int]) -> dict:
    """Integrates the first of three classes, with the first and last token held still."""
    whole = torch.tensor([ids])
    start = torch.tensor([[ids[0], *[START] * (len(ids) - 2), ids[-1]]])
    captum = LayerIntegratedGradients(lambda ids: logits(ids).softmax(-1), tables if tables[1:] else tables[0])
    found = captum.attribute(whole, start, target=0)
    # A decoder reads each token one place later.
    weights = found[0].sum(-1) + found[1].sum(-1).roll(-1) if tables[1:] else found.sum(-1)
    return {"IDs": ids, "IG": listed(weights)}


def architecture(folder: Path) -> dict:
    model = AutoModelForSequenceClassification.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    ).eval()
    tables = [model.get_input_embeddings()]
    if model.config.is_encoder_decoder:
        tables = [model.model.encoder.embed_tokens, model.model.decoder.embed_tokens]
    found = by_token(lambda ids: model(input_ids=ids).logits, tables, [0, 7, 21, 9, 7, 33, 2])
    return found | {"Name": folder.name}


def bilstm() -> dict:
    table, output = torch.nn.Embedding(8, 4), torch.nn.Linear(6, 3)
    lstm = torch.nn.LSTM(4, 3, batch_first=True, bidirectional=True)
    weights = {"table": listed(table.weight)}
    for name, module in {"lstm": lstm, "output": output}.items():
        weights |= {f"head.bilstm.{name}.{key}": listed(value.mul_(3)) for key, value in module.state_dict().items()}
    found = by_token(lambda ids: output(lstm(table(ids))[0].mean(1)), [table], [0, 7, 3, 1, 3, 6, 2])
    return found | {"Name": "bilstm", "Weights": weights}


def linear() -> dict:
    """A model of words and pairs, and its game: an absent word takes its features along, and the length stays."""
    random, words = np.random.default_rng(1), ["tu", "bada", "gadha", "hai"]
    names = words + [f"{left} {right}" for left in ["", *words] for right in [*words, ""]]
    rows = {name: [round(random.uniform(0.5, 2), 3), round(random.normal(), 3)] for name in names}
    cases = []
    for text in LINEAR_TEXTS:
        said = text.split()
        # Each feature has the ways to be present, which are sets of words.
        features = [(word, [[at] for at, other in enumerate(said) if other == word]) for word in dict.fromkeys(said)]
        followed: dict[str, str] = {}
        for at, (left, right) in enumerate(pairwise(["", *said, ""])):
            if followed.get(right) != left:
                features.append((f"{left} {right}", [[word for word in (at - 1, at) if 0 <= word < len(said)]]))
            followed[right] = left
        known = [(rows[name], ways) for name, ways in features if name in rows]
        length = np.sqrt(sum(square for (square, _), _ in known))

        def worth(kept: np.ndarray, known: list = known, length: float = length) -> float:
            return sum(weight for (_, weight), ways in known if any(kept[way].all() for way in ways)) / length

        cases.append({"Text": text, "SHAP": shapley(worth, len(said))})
    return {"Rows": rows, "Cases": cases}


def write(path: Path, value: list | dict) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value, separators=(",", ":")) + "\n")


def main() -> None:
    root = Path(sys.argv[1])
    torch.manual_seed(0)
    checkpoints, architectures = root / "model/modeltest/testdata", root / "encoder/transformer/arch/testdata"
    write(root / "explain/testdata/checkpoints.json", [checkpoint_case(checkpoints / name, *rest) for name, *rest in CASES])
    write(
        root / "explain/testdata/networks.json", [*(architecture(architectures / name) for name in ARCHITECTURES), bilstm()]
    )
    write(root / "encoder/ngram/testdata/shap.json", linear())


if __name__ == "__main__":
    main()
