"""Time and trustworthiness of t-SNE, in tameez, scikit-learn and openTSNE."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import openTSNE
import sklearn
from numpy.typing import NDArray
from plan import Plan
from process import run
from safetensors.numpy import load_file, save_file
from sklearn.manifold import TSNE, trustworthiness
from tables import table
from trees import embedded
from worker import CORES, wait_until_idle

POINTS, QUICK_POINTS = 5000, 500
NEIGHBOURS = [5, 30]
TOLERANCE = 0.005

Vectors = NDArray[np.float32]

PEERS: dict[str, Callable[[Vectors], Vectors]] = {
    f"scikit-learn {sklearn.__version__}": lambda x: TSNE(n_jobs=CORES, random_state=1).fit_transform(x),
    f"openTSNE {openTSNE.__version__}": lambda x: openTSNE.TSNE(n_jobs=CORES, random_state=1).fit(x),
}


@dataclass
class Drawn:
    seconds: float
    points: list[list[float]]


def ours(plan: Plan, x: Vectors) -> Drawn:
    save_file({"x": x}, path := plan.work / "map.safetensors")
    return Drawn(**json.loads(run([plan.work / "tsne", path, str(CORES)]).output))


def theirs(draw: Callable[[Vectors], Vectors], x: Vectors) -> Drawn:
    began = time.perf_counter()
    points = draw(x)
    seconds = time.perf_counter() - began
    wait_until_idle()
    return Drawn(seconds, points.tolist())


def report(plan: Plan) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    distinct = np.unique(load_file(embedded(plan, "sharechat"))["fit.x"], axis=0)
    x = np.random.default_rng(1).permutation(distinct)[: QUICK_POINTS if plan.quick else POINTS]
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    rounds = min(plan.rounds, 2)
    turns = [[ours(plan, x), *(theirs(draw, x) for draw in PEERS.values())] for _ in range(rounds)]
    sides = [min(runs, key=lambda drawn: drawn.seconds) for runs in zip(*turns, strict=True)]
    trust = [[trustworthiness(x, np.array(side.points), n_neighbors=k) for k in NEIGHBOURS] for side in sides]
    print(
        f"MiniLM's vectors of {len(x):,} different sharechat comments, {x.shape[1]} wide and of unit length. Each side has "
        f"its defaults, and its time includes the search for neighbours. Each time is the best of {rounds}, with the "
        "sides in turn.\n"
    )
    table(
        f"t-SNE on {CORES} cores",
        ["side", "time", "ratio", *(f"trustworthiness, {k} neighbours" for k in NEIGHBOURS)],
        [
            [name, f"{side.seconds:.2f} s", f"**{side.seconds / sides[0].seconds:.1f}x**", *(f"{t:.4f}" for t in figures)]
            for name, side, figures in zip(["tameez", *PEERS], sides, trust, strict=True)
        ],
    )
    if not plan.quick and any(own < peer - TOLERANCE for own, peer in zip(trust[0], trust[1], strict=True)):
        raise SystemExit(f"our trustworthiness is more than {TOLERANCE} below scikit-learn's")
