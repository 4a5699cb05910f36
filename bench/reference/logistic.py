"""Write scikit-learn's logistic regression on seeded vectors, which internal/classifier/linear compares with.

python bench/reference/logistic.py > internal/classifier/linear/testdata/sklearn.json
"""

import json

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ROWS, WIDTH = 203, 19


def main() -> None:
    random = np.random.default_rng(0)
    hidden = random.normal(size=(ROWS, WIDTH)) + random.normal(size=(ROWS, 1))
    targets = (hidden[:, :4] @ [1.5, -1, 0.5, 1] + random.logistic(size=ROWS) > 1.5).astype(int)
    # Columns of very different sizes, and a constant one.
    x = ((hidden + random.normal(size=WIDTH) * 3) * 10 ** random.uniform(-1, 2, size=WIDTH)).round(2)
    x[:, -1] = 7
    weights = random.integers(1, 4, size=ROWS)
    fits = []
    for c in (0.05, 1, 30):
        pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=c, tol=1e-10, max_iter=10000))
        pipeline.fit(x, targets, logisticregression__sample_weight=weights)
        fits.append({"c": c, "logits": pipeline.decision_function(x).round(4).tolist()})
    record = {
        "width": WIDTH,
        "x": x.ravel().tolist(),
        "targets": targets.tolist(),
        "weights": weights.tolist(),
        "fits": fits,
    }
    print(json.dumps(record, separators=(",", ":")))


if __name__ == "__main__":
    main()
