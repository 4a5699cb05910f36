"""Time and quality of boosted trees on sentence vectors, in tameez and in LightGBM."""

import json
import os
import time
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import lightgbm
import numpy as np
from corpus import read_part
from numpy.typing import NDArray
from plan import Plan
from process import run
from safetensors.numpy import load_file, save_file
from scipy.special import expit, softmax
from sklearn.metrics import log_loss, roc_auc_score
from tables import table
from worker import CORES, wait_until_idle

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYOUTS = ["force_col_wise", "force_row_wise"]
# Every fifth row is held out.
HELD_OUT = 5
# The layouts race over so many trees, and the faster goes on.
HEAT_TREES = 30
SINGLE_ROWS = 1000
AUC_TOLERANCE = 0.005

Rows = dict[str, NDArray[np.float32]]
Parameters = dict[str, str | float]


@dataclass
class Settings:
    """A recipe's gbdt section, at the published values."""

    trees: int = 500
    rate: float = 0.01
    depth: int = 8
    leaves: int = 63
    least_rows: int = 20
    bins: int = 255
    row_share: float = 0.8
    column_share: float = 0.8
    goss: dict[str, float] = field(default_factory=dict)
    bundle: bool = False
    l1: float = 0.1
    l2: float = 0.2

    def for_lightgbm(self, outputs: int) -> Parameters:
        sampling: Parameters = {"bagging_fraction": self.row_share, "bagging_freq": 1}
        if self.goss:
            sampling = {"data_sample_strategy": "goss", "top_rate": self.goss["top"], "other_rate": self.goss["other"]}
        return sampling | {
            "objective": "binary" if outputs == 1 else "multiclass",
            "num_class": outputs,
            "num_iterations": self.trees,
            "learning_rate": self.rate,
            "max_depth": self.depth,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.least_rows,
            "max_bin": self.bins,
            "feature_fraction": self.column_share,
            "enable_bundle": self.bundle,
            "lambda_l1": self.l1,
            "lambda_l2": self.l2,
            "num_threads": CORES,
            "seed": 1,
            "verbosity": -1,
        }


CELLS = {
    "published": ("sharechat", Settings()),
    "goss": ("sharechat", Settings(row_share=1, goss={"top": 0.2, "other": 0.1}, bundle=True)),
    "classes": ("sentimix", Settings(trees=100, rate=0.05)),
}


@dataclass
class Figures:
    """Seconds to train, and to score all of val on one thread: in one call, and in one a row."""

    training: float
    together: float
    singly: float
    logits: list[float]

    def quality(self, targets: NDArray[np.float32]) -> tuple[float, float]:
        logits = np.reshape(self.logits, targets.shape)
        scores = expit(logits) if targets.shape[1] == 1 else softmax(logits, axis=1)
        return roc_auc_score(targets, scores), log_loss(targets, scores)


def embedded(plan: Plan, name: str) -> Path:
    if not (path := plan.work / f"vectors-{name}.safetensors").exists():
        part = read_part(plan.data / "bench" / name / "train.csv.gz")
        lines = run([plan.work / "tameez", "embed", part.path, "--model", ENCODER, "--format", "jsonl"]).output.splitlines()
        x = np.array([json.loads(line)["vector"] for line in lines], np.float32)
        classes = sorted(set(part.labels))
        y = np.equal.outer(part.labels, classes[:1] if len(classes) == 2 else classes).astype(np.float32)
        held = np.arange(len(x)) % HELD_OUT == 0
        save_file({"fit.x": x[~held], "fit.y": y[~held], "val.x": x[held], "val.y": y[held]}, path)
    return path


def ours(plan: Plan, path: Path, settings: Settings) -> Figures:
    return Figures(**json.loads(run([plan.work / "trees", path, json.dumps(asdict(settings)), str(CORES)]).output))


def theirs(rows: Rows, settings: Settings, layout: str) -> Figures:
    targets, val = rows["fit.y"], rows["val.x"]
    labels = targets[:, 0] if targets.shape[1] == 1 else targets.argmax(axis=1)
    began = time.perf_counter()
    booster = lightgbm.train(
        settings.for_lightgbm(targets.shape[1]) | {layout: True}, lightgbm.Dataset(rows["fit.x"], labels)
    )
    trained = time.perf_counter()
    logits = booster.predict(val, raw_score=True, num_threads=1)
    scored = time.perf_counter()
    for row in range(SINGLE_ROWS):
        booster.predict(val[row : row + 1], raw_score=True, num_threads=1)
    singly = (time.perf_counter() - scored) * len(val) / SINGLE_ROWS
    wait_until_idle()
    return Figures(trained - began, scored - trained, singly, logits.ravel().tolist())


def best(runs: list[Figures]) -> Figures:
    return Figures(min(r.training for r in runs), min(r.together for r in runs), min(r.singly for r in runs), runs[0].logits)


def report(plan: Plan) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    rounds, training, scoring, apart = min(plan.rounds, 2), [], [], []
    for cell, (name, full) in CELLS.items():
        if not plan.wants(f"trees/{cell}"):
            continue
        settings = replace(full, trees=full.trees // 10, rate=full.rate * 10) if plan.quick else full
        rows = load_file(path := embedded(plan, name))
        heat = replace(full, trees=HEAT_TREES // rows["fit.y"].shape[1], rate=full.rate * full.trees / HEAT_TREES)
        _, layout = min((theirs(rows, heat, layout).training, layout) for layout in LAYOUTS)
        turns = [(ours(plan, path, settings), theirs(rows, settings, layout)) for _ in range(rounds)]
        we, they = (best(list(runs)) for runs in zip(*turns, strict=True))
        (auc, loss), (their_auc, their_loss) = we.quality(rows["val.y"]), they.quality(rows["val.y"])
        title = f"{cell}: {name}, {len(rows['fit.x']):,} rows, {settings.trees} rounds"
        times = [f"{we.training:.2f} s", f"{they.training:.2f} s, `{layout}`", f"**{they.training / we.training:.1f}x**"]
        training.append([title, *times, *(f"{figure:.4f}" for figure in (auc, their_auc, loss, their_loss))])
        scoring.append([title])
        for own, peer in ((we.together, they.together), (we.singly, they.singly)):
            scoring[-1] += [*(f"{len(rows['val.x']) / seconds:,.0f}" for seconds in (own, peer)), f"**{peer / own:.1f}x**"]
        if auc < their_auc - AUC_TOLERANCE and not plan.quick:
            apart.append(cell)
    print(
        f"LightGBM {lightgbm.__version__} with the same settings and its faster layout, on MiniLM's vectors. Training "
        f"includes binning, and ours also its curves. Each time is the best of {rounds}, with the sides in turn. AUC and "
        "log loss are on a fifth of the rows, held out. A call to LightGBM includes its Python wrapper.\n"
    )
    header = ["run", "tameez", "LightGBM", "ratio"]
    table(
        f"Training boosted trees on {CORES} cores",
        [*header, "our AUC", "LightGBM's", "our log loss", "LightGBM's"],
        training,
    )
    table("Rows a second through the trees, on one core", [*header, "tameez, one a call", "LightGBM", "ratio"], scoring)
    if apart:
        raise SystemExit(f"our AUC is more than {AUC_TOLERANCE} below LightGBM's: {', '.join(apart)}")
