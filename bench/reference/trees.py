"""Write LightGBM's logits for seeded cases, which the tests of internal/classifier/gbdt compare with.

    python bench/reference/trees.py > internal/classifier/gbdt/testdata/lightgbm.jsonl

Each value has a bin of its own and nothing is sampled, so both sides grow the same trees. The penalties are
small, because LightGBM does not try a column in a leaf if it gained nothing in the parent, and we do.
"""

import json

import lightgbm
import numpy as np
from numpy.typing import NDArray

ROWS, WIDTH = 400, 5
SETTINGS = {"trees": 4, "rate": 0.3, "depth": 3, "leaves": 6, "l1": 0.1, "l2": 0.2}


def listed(values: NDArray[np.float64]) -> list[float | None]:
    return [None if np.isnan(value) else round(value, 6) for value in values.ravel().tolist()]


def case(objective: str, outputs: int, rng: np.random.Generator) -> str:
    x = rng.integers(-6, 7, (ROWS, WIDTH)).astype(np.float64)
    leanings = x @ rng.normal(size=(WIDTH, max(outputs, 2))) + 4 * rng.normal(size=(ROWS, max(outputs, 2)))
    # One column loses its high values, one its low ones, and one any.
    x[:, :3][(rng.random((ROWS, 3)) < 0.4) & np.stack([x[:, 0] > 0, x[:, 1] < 0, np.full(ROWS, True)], axis=1)] = np.nan
    labels = leanings.argmax(axis=1).astype(np.float64)
    if objective == "cross_entropy":
        labels = (0.7 * labels + 0.3 * rng.random(ROWS)).round(2)
    weights = rng.uniform(0.5, 2, ROWS).round(2)
    parameters = {
        "objective": objective,
        "num_class": outputs,
        "num_iterations": SETTINGS["trees"],
        "learning_rate": SETTINGS["rate"],
        "max_depth": SETTINGS["depth"],
        "num_leaves": SETTINGS["leaves"],
        "lambda_l1": SETTINGS["l1"],
        "lambda_l2": SETTINGS["l2"],
        "min_data_in_leaf": 1,
        "min_data_in_bin": 1,
        "num_threads": 1,
        "verbosity": -1,
    }
    logits = lightgbm.train(parameters, lightgbm.Dataset(x, labels, weight=weights)).predict(x, raw_score=True)
    targets = labels if outputs == 1 else np.eye(outputs)[labels.astype(int)]
    arrays = {"x": x, "targets": targets, "weights": weights, "logits": logits}
    fields = {"name": objective, "settings": SETTINGS} | {name: listed(values) for name, values in arrays.items()}
    return json.dumps(fields, separators=(",", ":"))


if __name__ == "__main__":
    generator = np.random.default_rng(1)
    for name, width in [("binary", 1), ("cross_entropy", 1), ("multiclass", 3)]:
        print(case(name, width, generator))
