"""How far lower precisions move a fine-tuned checkpoint's decisions from those of our float32."""

import random

import numpy as np
import workload
from plan import Plan
from sides import ONNX, TAMEEZ, Setup, Side
from svm import macro_f1
from tables import table
from worker import Batch
from workload import LONG_WINDOW

ROWS, QUICK_ROWS = 3000, 200
SIDES = [Side(TAMEEZ, "float32"), Side(TAMEEZ, "int8"), Side(TAMEEZ, "bfloat16"), Side(ONNX, "int8")]


def positive_scores(setup: Setup, side: Side, variant: str, comments: Batch) -> np.ndarray:
    # ONNX Runtime shares one scale among a batch's activations, so it is most precise on one text at a time.
    batches = workload.as_they_arrive(comments, 1) if side.tool == ONNX else [comments]
    with setup.start(side, variant) as worker:
        return np.array([score["POSITIVE"] for score in worker.ask(batches).scores])


def f1(scores: np.ndarray, labels: list[str]) -> float:
    return macro_f1(labels, ["positive" if score >= 0.5 else "negative" for score in scores])


def compare(setup: Setup, title: str, rows: list[tuple[str, str]], labelled: bool) -> None:
    comments = workload.tokenized([text for text, _ in rows], setup.checkpoint, setup.window)
    labels = [label for _, label in rows]
    scored = {f"{side} {v}".strip(): positive_scores(setup, side, v, comments) for side in SIDES for v in side.variants}
    exact, lines = scored[str(SIDES[0])], []
    for name, scores in scored.items():
        changed, moved = (scores >= 0.5) != (exact >= 0.5), abs(scores - exact)
        line = [name, f"{changed.mean():.2%} ({changed.sum()})", f"{moved.mean():.4f}", f"{moved.max():.3f}"]
        if labelled:
            line += [f"{f1(scores, labels):.4f}", f"{f1(scores, labels) - f1(exact, labels):+.4f}"]
        lines.append(line)
    header = ["precision", "decisions changed", "mean change of score", "largest"]
    table(f"DistilBERT SST-2 on {len(rows):,} {title}", header + (["macro F1", "change"] if labelled else []), lines)


def report(plan: Plan) -> None:
    setup = Setup(plan.work, "sst2", LONG_WINDOW)
    for name, title in {"sentimix": "positive and negative rows of sentimix", "sarc": "rows of sarc"}.items():
        if plan.wants(f"precision/{name}"):
            rows = [row for row in workload.training_rows(plan.data, name) if row[1] != "neutral"]
            compare(setup, title, random.Random(1).sample(rows, QUICK_ROWS if plan.quick else ROWS), name == "sentimix")
