"""Words a second of training word vectors, and their worth to a classifier, beside gensim and fastText."""

import json
import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from time import perf_counter

import numpy as np
from corpus import Part, read_set
from gensim.models import FastText, KeyedVectors, Word2Vec
from plan import Plan
from process import run
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import table
from worker import CORES

SET = "trilingual-hate"
WIDTHS = [100, 300]
# Each method's usual rate, and its epochs.
METHODS = {"word2vec": (0.025, 10), "cbow": (0.05, 10), "fasttext": (0.05, 5), "glove": (0.1, 10)}
# Fewer than the peers' two million, which this small vocabulary does not need and which they take long to fill.
BUCKETS = 200_000
# A side that has taken this many seconds is not timed again.
LONG_ENOUGH = 5


@dataclass
class Settings:
    """As wordvec.Settings."""

    method: str
    width: int
    rate: float
    epochs: int
    window: int = 5
    least_count: int = 3
    negatives: int = 5
    sample: float = 1e-3
    shortest: int = 3
    longest: int = 6


@dataclass
class Trained:
    seconds: float
    vectors: Callable[[], KeyedVectors]


def words_of(text: str) -> list[str]:
    return "".join(c if unicodedata.category(c)[0] in "LMNS" else " " for c in text.lower()).split()


class Task:
    """The same words for every side."""

    def __init__(self, plan: Plan, name: str) -> None:
        data = read_set(plan.data, name)
        self.work, self.path = plan.work, plan.work / f"words-{name}.txt"
        self.train, self.val = self.split(data.train), self.split(data.val)
        self.words = sum(map(len, self.train[0]))
        self.path.write_text("".join(" ".join(words) + "\n" for words in self.train[0]), encoding="utf-8")

    @staticmethod
    def split(part: Part) -> tuple[list[list[str]], list[str]]:
        return [words_of(text) for text in part.texts], part.labels

    def auc(self, vectors: KeyedVectors) -> float:
        """Of logistic regression on the mean vector of a text's known words."""

        def means(texts: list[list[str]]) -> np.ndarray:
            rows = ([vectors.key_to_index[word] for word in words if word in vectors.key_to_index] for words in texts)
            return np.array([vectors.vectors[known].sum(axis=0) / max(len(known), 1) for known in rows])

        classifier = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
        classifier.fit(means(self.train[0]), self.train[1])
        return roc_auc_score(self.val[1], classifier.decision_function(means(self.val[0])))


def from_text(path: Path) -> Callable[[], KeyedVectors]:
    return partial(KeyedVectors.load_word2vec_format, path)


def ours(task: Task, s: Settings) -> Trained:
    out = task.work / "tameez.vec"
    seconds = run([task.work / "vectors", f"-threads={CORES}", json.dumps(asdict(s)), task.path, out]).output
    return Trained(float(seconds), from_text(out))


def gensim(task: Task, s: Settings) -> Trained:
    """From a file, which is its fastest way, as its threads then need no lock."""
    kind = partial(FastText, min_n=s.shortest, max_n=s.longest, bucket=BUCKETS) if s.method == "fasttext" else Word2Vec
    start = perf_counter()
    model = kind(
        corpus_file=str(task.path),
        sg=int(s.method != "cbow"),
        vector_size=s.width,
        alpha=s.rate,
        epochs=s.epochs,
        window=s.window,
        min_count=s.least_count,
        negative=s.negatives,
        sample=s.sample,
        workers=CORES,
    )
    return Trained(perf_counter() - start, lambda: model.wv)


def fasttext(task: Task, s: Settings) -> Trained:
    """Less the time of a run without epochs, which reads the words and writes the files."""
    flags = (
        f"-dim {s.width} -lr {s.rate} -ws {s.window} -minCount {s.least_count} -neg {s.negatives} "
        f"-t {s.sample} -minn {s.shortest} -maxn {s.longest} -bucket {BUCKETS} -thread {CORES} -verbose 0"
    )
    stem = task.work / "fasttext-vectors"
    command = ["fasttext", "skipgram", "-input", task.path, "-output", stem, *flags.split(), "-epoch"]
    idle, whole = (run([*command, str(epochs)]).seconds for epochs in (0, s.epochs))
    stem.with_suffix(".bin").unlink()
    return Trained(whole - idle, from_text(stem.with_suffix(".vec")))


Side = Callable[[Task, Settings], Trained]
PEERS: dict[str, dict[str, Side]] = {
    "word2vec": {"gensim": gensim},
    "cbow": {"gensim": gensim},
    "fasttext": {"gensim": gensim, "fastText": fasttext},
    "glove": {},
}


def measure(task: Task, s: Settings, rounds: int) -> list[list[str]]:
    sides = {"tameez": ours} | PEERS[s.method]
    runs: dict[str, list[Trained]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, side in sides.items():
            if sum(trained.seconds for trained in runs[name]) < LONG_ENOUGH:
                runs[name].append(side(task, s))
    rates = {name: task.words * s.epochs / min(trained.seconds for trained in runs[name]) for name in sides}
    aucs = {name: f"{task.auc(runs[name][-1].vectors()):.3f}" for name in sides}
    own = [f"`{s.method}`", str(s.width), str(s.epochs), f"{rates['tameez']:,.0f}", aucs["tameez"]]
    beside = [
        [name, f"{rates[name]:,.0f}", aucs[name], f"**{rates['tameez'] / rates[name]:.1f}x**"] for name in PEERS[s.method]
    ]
    return [own + cells for cells in beside or [[""] * 4]]


def report(plan: Plan) -> None:
    cells = [Settings(method, width, *usual) for method, usual in METHODS.items() for width in WIDTHS]
    if not (cells := [s for s in cells if plan.wants(f"vectors/{s.method}/{s.width}")]):
        return
    if plan.quick:
        cells = [replace(s, epochs=2) for s in cells]
    task, s = Task(plan, SET), cells[0]
    rows = [row for cell in cells for row in measure(task, cell, plan.rounds)]
    print(
        f"On {CORES} threads, with a window of {s.window}, {s.negatives} negatives, a sample of {s.sample} "
        f"and a least count of {s.least_count}. Our time and gensim's include reading and counting the words. gensim "
        f"{version('gensim')} reads a `corpus_file`. Each figure is the best of {plan.rounds} runs, or of fewer once they "
        f"have taken {LONG_ENOUGH} s. The AUC is that on val of logistic regression on the mean of a text's known words.\n"
    )
    header = ["method", "width", "epochs", "our words a second", "our AUC", "peer", "its words a second", "its AUC", "ratio"]
    table(f"Training word vectors: {task.words:,} words of {SET}", header, rows)
