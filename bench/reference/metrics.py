"""Write scikit-learn's figures for seeded cases, which the tests of internal/model/metric compare with.

    python bench/reference/metrics.py > internal/model/metric/testdata/sklearn.jsonl

scikit-learn has no specificity or calibration error. The first is its recall of the other
class, and the second is computed here from the definition.
"""

import json
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Figures = dict[str, float]

BINS = 15
LABEL_FIGURES = ("precision", "recall", "specificity", "f1", "auc")


@dataclass
class Case:
    """Scores and targets have a column for each output. Of many classes, the first is harmless."""

    name: str
    kind: str
    scores: Floats
    targets: Floats
    threshold: float = 0.5
    prevalence: float = 0.0


def weights_for(alarming: NDArray[np.bool_], prevalence: float) -> Floats:
    if not prevalence:
        return np.ones(len(alarming))
    return np.where(alarming, prevalence / alarming.mean(), (1 - prevalence) / (1 - alarming.mean()))


def calibration_error(truth: Ints, score: Floats, weights: Floats) -> float:
    bins = np.minimum((score * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, weights * (score - truth))).sum() / weights.sum())


def one_label(truth: Ints, guess: Ints, score: Floats, weights: Floats) -> Figures:
    options = {"sample_weight": weights, "zero_division": 0}
    return {
        "precision": metrics.precision_score(truth, guess, **options),
        "recall": metrics.recall_score(truth, guess, **options),
        "specificity": metrics.recall_score(1 - truth, 1 - guess, **options),
        "f1": metrics.f1_score(truth, guess, **options),
        "auc": metrics.roc_auc_score(truth, score, sample_weight=weights) if 0 < truth.sum() < len(truth) else np.nan,
    }


def mean_of(labels: list[Figures], name: str) -> float:
    return float(np.nanmean([label[name] for label in labels]))


def classes(case: Case) -> tuple[Figures, list[Figures], list[list[int]]]:
    two = case.kind == "two_classes"
    if two:
        scores = np.hstack([case.scores, 1 - case.scores])
        truth, guess = (case.targets[:, 0] < 0.5).astype(int), (scores[:, 0] < case.threshold).astype(int)
    else:
        scores, truth, guess = case.scores, case.targets.argmax(1), case.scores.argmax(1)
    weights = weights_for(truth == 0 if two else truth != 0, case.prevalence)
    every = range(scores.shape[1])
    labels = [one_label(1 * (truth == c), 1 * (guess == c), scores[:, c], weights) for c in every]
    options = {"sample_weight": weights, "zero_division": 0}
    summary = {
        "accuracy": metrics.accuracy_score(truth, guess, sample_weight=weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, guess, sample_weight=weights),
        "macro_f1": metrics.f1_score(truth, guess, average="macro", **options),
        "weighted_f1": metrics.f1_score(truth, guess, average="weighted", **options),
    }
    if two:
        summary |= labels[0] | {"ece": calibration_error(1 * (truth == 0), scores[:, 0], weights)}
    else:
        present = [labels[c] for c in np.union1d(truth, guess)]
        summary |= {
            "precision": metrics.precision_score(truth, guess, average="macro", **options),
            "recall": metrics.recall_score(truth, guess, average="macro", **options),
            "f1": summary["macro_f1"],
            "specificity": mean_of(present, "specificity"),
            "auc": mean_of(present, "auc"),
            "ece": calibration_error(1 * (truth == guess), scores.max(1), weights),
        }
    return summary, labels, metrics.confusion_matrix(truth, guess, labels=every).tolist()


def several_labels(case: Case) -> tuple[Figures, list[Figures], list[list[int]]]:
    """Each label is measured on the rows that say something about it."""
    known, truths, guesses = ~np.isnan(case.targets), 1 * (case.targets >= 0.5), 1 * (case.scores >= case.threshold)
    labels, supports, confusion = [], [], []
    for column, rows in enumerate(known.T):
        truth, guess, score = truths[rows, column], guesses[rows, column], case.scores[rows, column]
        weights = weights_for(truth == 1, case.prevalence)
        labels.append(
            one_label(truth, guess, score, weights)
            | {
                "ece": calibration_error(truth, score, weights),
                "balanced_accuracy": metrics.balanced_accuracy_score(truth, guess, sample_weight=weights),
            }
        )
        supports.append(weights @ truth)
        confusion.append(metrics.confusion_matrix(truth, guess).ravel().tolist())
    summary = {name: mean_of(labels, name) for name in labels[0]} | {
        "accuracy": metrics.accuracy_score(np.where(known, truths, guesses), guesses),
        "macro_f1": mean_of(labels, "f1"),
        "weighted_f1": float(np.average([label["f1"] for label in labels], weights=supports)),
    }
    return summary, [{name: label[name] for name in LABEL_FIGURES} for label in labels], confusion


def cases(rows: int = 80) -> list[Case]:
    random = np.random.default_rng(0)

    def yes_or_no(columns: int, places: int) -> tuple[Floats, Floats]:
        scores = random.random((rows, columns)).round(places)
        return scores, 1.0 * (random.random((rows, columns)) < scores**2)

    def of_many(logits: list[float], true_classes: int) -> tuple[Floats, Floats]:
        targets = np.eye(len(logits))[random.integers(true_classes, size=rows)]
        odds = np.exp(random.normal(logits, size=targets.shape) + 1.5 * targets)
        return (odds / odds.sum(1, keepdims=True)).round(4), targets

    fine, truth = yes_or_no(1, 4)
    wide, gappy = yes_or_no(3, 2)
    gappy[random.random(gappy.shape) < [0, 0.2, 0.5]] = np.nan
    return [
        Case("two classes", "two_classes", fine, truth, 0.37),
        Case("ties", "two_classes", *yes_or_no(1, 1)),
        Case("one score for all", "two_classes", np.full((rows, 1), 0.3), truth),
        Case("no positive row", "two_classes", fine, 0 * truth),
        Case("one class, true and guessed", "two_classes", fine / 4, 0 * truth),
        Case("shares of votes", "two_classes", fine, random.integers(5, size=(rows, 1)) / 4),
        Case("two classes, restated", "two_classes", *yes_or_no(1, 2), prevalence=0.02),
        Case("many classes", "many_classes", *of_many([0, 0, 0, 0], 4)),
        Case("a class only guessed, and one absent", "many_classes", *of_many([0, 0, 0, 0, -9], 3)),
        Case("a class never guessed", "many_classes", *of_many([0, 0, -9], 3)),
        Case("many classes, restated", "many_classes", *of_many([0, 0, 0], 3), prevalence=0.05),
        Case("several labels", "several_labels", *yes_or_no(3, 2)),
        Case("several labels with blanks", "several_labels", wide, gappy, 0.6),
        Case("several labels, restated", "several_labels", wide, gappy, prevalence=0.1),
    ]


def main() -> None:
    warnings.simplefilter("ignore")  # about the absent classes, which are the point
    for case in cases():
        summary, labels, confusion = several_labels(case) if case.kind == "several_labels" else classes(case)
        record = vars(case) | {"scores": case.scores.ravel().tolist(), "targets": case.targets.ravel().tolist()}
        record |= {"outputs": case.scores.shape[1], "summary": summary, "labels": labels, "confusion": confusion}
        print(json.dumps(record, separators=(",", ":")).replace("NaN", "null"))


if __name__ == "__main__":
    main()
