"""The benchmark's data sets, and large varied files made from them."""

import csv
import gzip
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SETS = ["sharechat", "trilingual-hate", "macd-hi", "macd-ta", "dravidian-ta", "dravidian-ml", "sarc", "sentimix"]

# The share of words that get a new spelling, so that the vocabulary keeps growing as real traffic's does.
RESPELT = 0.08


@dataclass
class Part:
    path: Path
    texts: list[str]
    labels: list[str]


@dataclass
class DataSet:
    name: str
    train: Part
    val: Part
    test: Part


def read_part(path: Path) -> Part:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return Part(path, [row["text"] for row in rows], [row["label"] for row in rows])


def read_set(data: Path, name: str) -> DataSet:
    return DataSet(name, *(read_part(data / "bench" / name / f"{part}.csv.gz") for part in ("train", "val", "test")))


def respell(word: str, rng: random.Random) -> str:
    at = rng.randrange(len(word))
    return word[:at] + rng.choice(["", word[at] * 2, rng.choice(word), word[at] + rng.choice(word)]) + word[at + 1 :]


def varied_rows(parts: list[Part], count: int) -> Iterator[tuple[str, str]]:
    """Joins the start of one comment to the end of another with the same label, and respells some words."""
    rng = random.Random(1)
    alike: dict[tuple[Path, str], list[list[str]]] = defaultdict(list)
    rows = []
    for part in parts:
        for text, label in zip(part.texts, part.labels, strict=True):
            if words := text.split():
                alike[part.path.parent, label].append(words)
                rows.append((words, label, alike[part.path.parent, label]))
    for _ in range(count):
        first, label, others = rng.choice(rows)
        second = rng.choice(others)
        words = first[: (len(first) + 1) // 2] + second[(len(second) + 1) // 2 :]
        yield " ".join(respell(word, rng) if rng.random() < RESPELT else word for word in words), label


def write_varied(path: Path, parts: list[Part], count: int) -> Part:
    if not path.exists():
        with open(unfinished := path.with_suffix(".partial"), "w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["text", "label"])
            writer.writerows(varied_rows(parts, count))
        unfinished.rename(path)
    return read_part(path)
