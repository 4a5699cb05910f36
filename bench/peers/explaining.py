"""Time of LIME and SHAP in tameez and in their Python packages, and how well explanations find the cause."""

import json
import random
import time
from collections.abc import Callable
from importlib.metadata import version
from itertools import compress
from pathlib import Path

import numpy as np
import shap
import torch
from corpus import Part, read_set
from exports import classifier, onnx_int8
from lime.lime_text import LimeTextExplainer
from onnx_worker import open_session
from plan import Plan
from process import ONE_CORE, run
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from tables import table
from threadpoolctl import threadpool_limits
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from worker import padded
from workload import write_csv

# The texts have too many words for either side to try every subset.
FEWEST_WORDS, MOST_WORDS = 12, 24
BATCH = 32
NGRAM_SAMPLES, MINILM_SAMPLES = {"lime": 5000, "shap": 2048}, {"lime": 500, "shap": 256}

Scorer = Callable[[list[str]], np.ndarray]


def tfidf(train: Part) -> Scorer:
    """The features of svm.py, under a classifier that gives probabilities."""
    features = make_union(
        TfidfVectorizer(token_pattern=r"[\w\u0900-\u0dff]+|[^\w\s]", ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
    )
    return make_pipeline(features, LogisticRegression(solver="liblinear")).fit(train.texts, train.labels).predict_proba


def batched(checkpoint: Path, step: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Scorer:
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)

    def scores(texts: list[str]) -> np.ndarray:
        ids, logits = tokenizer(texts)["input_ids"], np.zeros((len(texts), 2))
        by_length = np.argsort([len(row) for row in ids])
        for batch in np.split(by_length, range(BATCH, len(texts), BATCH)):
            logits[batch] = step(*padded([ids[row] for row in batch]))
        return softmax(logits, axis=1)

    return scores


def networks(checkpoint: Path) -> dict[str, Scorer]:
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint)
    session = open_session(str(onnx_int8(checkpoint, "per-tensor")), 1)

    @torch.inference_mode()
    def in_torch(ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return model(input_ids=torch.from_numpy(ids), attention_mask=torch.from_numpy(mask)).logits.numpy()

    def in_onnx(ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return session.run(None, {"input_ids": ids, "attention_mask": mask})[0]

    return {"PyTorch float32": batched(checkpoint, in_torch), "ONNX Runtime int8": batched(checkpoint, in_onnx)}


def each_once(score: Scorer) -> Scorer:
    """Scores no text twice, as tameez does not."""
    known: dict[str, np.ndarray] = {}

    def scores(texts: list[str]) -> np.ndarray:
        texts = [" ".join(text.split()) for text in texts]
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, score(new), strict=True))
        return np.array([known[text] for text in texts])

    return scores


def by_lime(text: str, score: Scorer, samples: int) -> None:
    explainer = LimeTextExplainer(feature_selection="none", split_expression=r"\s+", random_state=1)
    explainer.explain_instance(text, score, num_samples=samples)


def game(words: list[str], score: Scorer) -> Callable[[np.ndarray], np.ndarray]:
    """Masks spare shap its slower masker of text."""
    return lambda masks: score([" ".join(compress(words, mask)) for mask in masks.tolist()])[:, 1]


def by_permutations(text: str, score: Scorer, samples: int) -> None:
    none = np.zeros((1, len(text.split())))
    shap.PermutationExplainer(game(text.split(), score), shap.maskers.Independent(none))(
        none + 1, max_evals=samples, silent=True
    )


def by_kernel(text: str, score: Scorer, samples: int) -> None:
    none = np.zeros((1, len(text.split())))
    shap.KernelExplainer(game(text.split(), score), none).shap_values(none + 1, nsamples=samples, l1_reg=False, silent=True)


def theirs(method: str, texts: list[str], score: Scorer, samples: int) -> float:
    def seconds(explain: Callable[[str, Scorer, int], None]) -> float:
        explain("this warms it up", score, 20)
        began = time.perf_counter()
        for text in texts:
            explain(text, each_once(score), samples)
        return (time.perf_counter() - began) / len(texts)

    return min(map(seconds, {"lime": [by_lime], "shap": [by_permutations, by_kernel]}[method]))


def ours(plan: Plan, job: str, path: Path, model: Path | str, method: str, samples: int = 0) -> dict[str, float]:
    flags = ["-model", model, "-method", method, "-samples", str(samples)]
    return json.loads(run([*ONE_CORE, plan.work / "explain", *flags, job, path]).output)


def race(plan: Plan, name: str, model: Path, texts: list[str], peers: dict[str, Scorer], samples: dict[str, int]) -> list:
    path, rows = write_csv(plan.work / "explained.csv", texts), []
    for method, count in samples.items():
        own = min(ours(plan, "speed", path, model, method, count)["seconds"] for _ in range(plan.rounds))
        for peer, score in peers.items():
            other = min(theirs(method, texts, score, count) for _ in range(plan.rounds))
            rows.append(
                [name, method, f"{count:,}", f"{1e3 * own:.1f}", peer, f"{1e3 * other:.1f}", f"**{other / own:.1f}x**"]
            )
    return rows


def trained(plan: Plan, train: Part, recipe: str, *settings: str) -> Path:
    if not (folder := plan.work / f"explained-{recipe}").exists():
        run(
            [
                plan.work / "tameez",
                "train",
                train.path,
                "--recipe",
                recipe,
                "--out",
                folder,
                *(f"--set={s}" for s in settings),
            ]
        )
    return folder


def report(plan: Plan) -> None:
    data, rows = read_set(plan.data, "sharechat"), []
    ngram = trained(plan, data.train, "ngram")
    # Without punctuation, both sides find the same words.
    texts = [t for t in data.val.texts if FEWEST_WORDS <= len(t.split()) <= MOST_WORDS and t.replace(" ", "").isalpha()]
    torch.set_num_threads(1)
    with threadpool_limits(1):
        if plan.wants("explain/ngram"):
            peers = {"scikit-learn": tfidf(data.train)}
            rows += race(plan, "n-grams", ngram, texts[: 5 if plan.quick else 20], peers, NGRAM_SAMPLES)
        if plan.wants("explain/minilm"):
            checkpoint = classifier(plan.work, "minilm")
            rows += race(plan, "MiniLM", checkpoint, texts[: 2 if plan.quick else 5], networks(checkpoint), MINILM_SAMPLES)
    print(
        f"lime {version('lime')} without feature selection, and shap {version('shap')} by the faster of permutations and "
        f"its kernel, on sharechat comments of {FEWEST_WORDS} to {MOST_WORDS} words. Every side scores a repeated sample "
        "once, and the peers' networks get their samples sorted by length.\n"
    )
    table(
        "Milliseconds for one explanation, on one core",
        ["model", "method", "samples", "tameez", "peer", "its time", "ratio"],
        rows,
    )
    if plan.wants("explain/deletion"):
        deletion(plan, data.train, data.val, ngram)
    if plan.wants("explain/spans"):
        found = ours(plan, "spans", plan.data / "as-published" / "tsd_test.csv", "builtin", "shap")
        print(f"The built-in model's highlights reach character F1 {found['f1']:.3f} on `tsd_test.csv`.\n")


def deletion(plan: Plan, train: Part, val: Part, ngram: Path) -> None:
    models = {"ngram": (ngram, ["shap", "lime"])}
    if not plan.quick:
        models |= {
            recipe: (trained(plan, train, recipe, "train.max_time=3m"), ["shap", "lime", "ig"])
            for recipe in ("bilstm", "minilm")
        }
    path, rows = write_csv(plan.work / "explained.csv", random.Random(1).sample(val.texts, 100)), []
    for name, (model, methods) in models.items():
        for method in methods:
            found = ours(plan, "deletion", path, model, method)
            rows.append(
                [name, method, f"{found['rows']:.0f}", *(f"{found[key]:.2f}" for key in ("score", "heaviest", "random"))]
            )
    table(
        "The fall in a flagged comment's score without a fifth of its words",
        ["model", "method", "rows", "score", "heaviest", "random"],
        rows,
    )
