"""The fastText command, at the best of three settings."""

import os
from dataclasses import dataclass
from pathlib import Path

from corpus import DataSet, Part
from process import ONE_CORE, fastest, run
from svm import macro_f1

SHARED = "-wordNgrams 2 -dim 50 -bucket 1000000 -thread 1"
SETTINGS = ["-lr 0.2 -epoch 10", "-lr 0.5 -epoch 10 -minn 2 -maxn 5", "-lr 0.3 -epoch 25 -minn 3 -maxn 6"]
LABEL = "__label__"


@dataclass
class Fitted:
    model: Path
    setting: str


def write_lines(path: Path, part: Part, labelled: bool = False) -> Path:
    """Lower-cases the text for fastText, which is never timed."""
    with open(path, "w", encoding="utf-8") as file:
        for text, label in zip(part.texts, part.labels, strict=True):
            print(*([LABEL + label] if labelled else []), *text.lower().split(), file=file)
    return path


def predict(fitted: Fitted, part: Part, work: Path) -> list[str]:
    lines = run(["fasttext", "predict", fitted.model, write_lines(work / "predict.txt", part)]).output.splitlines()
    return [line.removeprefix(LABEL) for line in lines]


def fit(data: DataSet, work: Path) -> Fitted:
    """The model is overwritten by the next call."""
    train = write_lines(work / "train.txt", data.train, labelled=True)
    tried = []
    for number, setting in enumerate(SETTINGS):
        stem = work / f"fasttext-{number}"
        run(["fasttext", "supervised", "-input", train, "-output", stem, *SHARED.split(), *setting.split()])
        fitted = Fitted(stem.with_suffix(".bin"), setting)
        tried.append((macro_f1(data.val.labels, predict(fitted, data.val, work)), fitted))
    return max(tried, key=lambda trial: trial[0])[1]


def rows_per_second(fitted: Fitted, part: Part, work: Path) -> float:
    """On one core, less the time that it takes to load the model."""
    command = [*ONE_CORE, "fasttext", "predict-prob", fitted.model]
    loading = fastest([*command, os.devnull]).seconds
    return len(part.texts) / (fastest([*command, write_lines(work / "predict.txt", part)]).seconds - loading)
