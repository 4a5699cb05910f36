"""Seeded samples of comments, the ways to batch them, and small draws that stand for all the batches."""

import csv
import random
from pathlib import Path

import numpy as np
from corpus import read_part
from plan import Plan
from transformers import AutoTokenizer
from worker import Batch, Comment

# Comments are cut short for the peers' sake: a longer limit adds more to their padding than to the real tokens.
WINDOW, LONG_WINDOW = 64, 256


def training_rows(data: Path, name: str) -> list[tuple[str, str]]:
    part = read_part(data / "bench" / name / "train.csv.gz")
    return [(text, label) for text, label in zip(part.texts, part.labels, strict=True) if text.strip()]


def real_rows(plan: Plan) -> list[tuple[str, str]]:
    rows = [row for name in ("sharechat", "macd-hi") for row in training_rows(plan.data, name)]
    return random.Random(1).sample(rows, 256 if plan.quick else 2048)


def real_texts(plan: Plan) -> list[str]:
    return [text for text, _ in real_rows(plan)]


def tokenized(texts: list[str], checkpoint: Path, window: int) -> list[Comment]:
    rows = AutoTokenizer.from_pretrained(checkpoint)(texts, truncation=True, max_length=window)["input_ids"]
    return [Comment(text, ids) for text, ids in zip(texts, rows, strict=True)]


def joined_to_fill(comments: list[Comment], checkpoint: Path, window: int) -> list[Comment]:
    """Joins comments into texts that are cut to exactly the window."""
    texts, words, length = [], [], 0
    for comment in comments:
        words.append(comment.text)
        if (length := length + len(comment.ids) - 2) >= window:
            texts.append(" ".join(words))
            words, length = [], 0
    return [comment for comment in tokenized(texts, checkpoint, window) if len(comment.ids) == window]


def write_csv(path: Path, texts: list[str]) -> Path:
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in texts)])
    return path


def real_tokens(batch: Batch) -> int:
    return sum(len(comment.ids) for comment in batch)


def padded_tokens(batch: Batch) -> int:
    return len(batch) * max(len(comment.ids) for comment in batch)


def as_they_arrive(comments: list[Comment], rows: int) -> list[Batch]:
    return [comments[at : at + rows] for at in range(0, len(comments), rows)]


def sorted_by_length(comments: list[Comment], tokens: int) -> list[Batch]:
    """Fills each batch up to a number of tokens, which suits short and long texts better than a number of rows."""
    batches: list[Batch] = []
    for comment in sorted(comments, key=lambda comment: len(comment.ids)):
        if not batches or (len(batches[-1]) + 1) * len(comment.ids) > tokens:
            batches.append([])
        batches[-1].append(comment)
    return batches


def representative(batches: list[Batch], count: int) -> list[Batch]:
    """Of many seeded draws, the one most like the whole in what a real token costs: padding, attention, rows and calls."""
    costs = np.array([[real_tokens(b), padded_tokens(b), padded_tokens(b) ** 2 / len(b), len(b), 1] for b in batches])
    # Padding sets nearly all of the time, so it has to match most closely.
    weights = np.array([0, 10, 1, 1, 1])
    whole, rng = costs.sum(0) / costs[:, 0].sum(), np.random.default_rng(1)
    draws = np.array([rng.choice(len(batches), min(count, len(batches)), replace=False) for _ in range(1000)])
    drawn = costs[draws].sum(1)
    return [batches[at] for at in draws[(abs(drawn / drawn[:, :1] / whole - 1) @ weights).argmin()]]
