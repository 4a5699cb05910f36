"""A BiLSTM of 256 on vectors of 300: training beside PyTorch, and scoring beside ONNX Runtime."""

import json
import random
import sys
from contextlib import ExitStack
from pathlib import Path

import bilstm_onnx
import numpy as np
from corpus import read_part
from plan import Plan
from process import run
from race import Trial, race
from sides import HERE, TAMEEZ
from sklearn.metrics import roc_auc_score
from tables import table
from training import VARIABLES, Labelled, Learner, cells, faults
from worker import CORES, Batch, Worker
from workload import as_they_arrive, real_tokens, sorted_by_length

SETS, ROWS, LENGTH = ["sharechat", "trilingual-hate"], 32, 128


class Sample:
    """A quickly trained model, and comments of val with the rows of its table that their words have."""

    def __init__(self, plan: Plan, name: str) -> None:
        data, tameez, self.folder = plan.data / "bench" / name, plan.work / "tameez", plan.work / f"bilstm-{name}"
        self.name, self.model, vectors = name, self.folder / "model", self.folder / "vectors.txt"
        if not vectors.exists():
            quickly = ["--recipe=word2vec-bilstm", "--set=vectors.epochs=3", "--set=train.epochs=1", "--precision=int8"]
            run([tameez, "train", data / "train.csv.gz", *quickly, "--out", self.model])
            run([tameez, "export", self.model, "--to=word2vec", "--out", vectors])
        words, values = zip(*(line.split(" ", 1) for line in vectors.read_text().split("\n")[1:-1]), strict=True)
        rows = {word: row for row, word in enumerate(words, 1)}
        self.table = np.concatenate([np.zeros((1, 300)), np.loadtxt(values)]).astype(np.float32)
        val, positive = read_part(data / "val.csv.gz"), json.loads((self.model / "model.json").read_text())["labels"][0]
        lines = run([tameez, "normalize", val.path, "--model", self.model, "--format=jsonl"]).output.split("\n")[:-1]
        ids = [[rows.get(word, 0) for word in json.loads(line)["text"].split()] for line in lines]
        comments = [Labelled(*row, int(label == positive)) for *row, label in zip(val.texts, ids, val.labels, strict=True)]
        self.positive = positive
        self.comments = random.Random(1).sample(
            [c for c in comments if 0 < len(c.ids) <= LENGTH], 512 if plan.quick else 2560
        )

    @property
    def title(self) -> str:
        return f"{self.name}, {real_tokens(self.comments) / len(self.comments):.0f} words"


def training(plan: Plan, sample: Sample, vectors: str) -> list[str]:
    method = {"rate": 1e-3, "clip": 1, "window": LENGTH, "words": len(sample.table), "tuned": vectors == "tuned"}
    by_length = sorted(sample.comments, key=lambda comment: len(comment.ids))
    with ExitStack() as stack:
        sides = [(TAMEEZ, Worker([plan.work / "training", "bilstm", json.dumps(method)], {}), sample.comments)]
        for precision in ("bfloat16", "float32"):
            command = [sys.executable, HERE / "torch_bilstm.py", str(len(sample.table)), vectors, precision]
            sides.append((precision, Worker(command, VARIABLES), by_length))
        ours, *peers = [Learner(name, stack.enter_context(w), as_they_arrive(rows, ROWS), 40) for name, w, rows in sides]
        race([[learner.trial] for learner in (ours, *peers)], plan.rounds)
    peer = max(peers, key=lambda peer: peer.trial.rate)
    if found := faults(ours, peer):
        raise SystemExit("\n".join(found))
    return [sample.title, vectors, peer.trial.setting, *cells(ours, peer)]


def scoring(plan: Plan, sample: Sample) -> list[list[str]]:
    comments, files, auc = sample.comments, bilstm_onnx.write(sample.model, sample.table, sample.folder), {}

    def trial(setting: str, worker: Worker, batches: list[Batch], streams: int = 1) -> Trial:
        def score() -> float:
            answer = worker.ask(batches, streams)
            labels = [comment.label for batch in batches for comment in batch]
            auc[setting] = roc_auc_score(labels, [scores[sample.positive] for scores in answer.scores])
            return answer.seconds

        return Trial(setting, streams * sum(map(real_tokens, batches)), score)

    def start(precision: str, file: Path) -> tuple[str, Worker]:
        return precision, stack.enter_context(Worker([sys.executable, HERE / "onnx_worker.py", sample.folder, file], {}))

    with ExitStack() as stack:
        ours = stack.enter_context(Worker([plan.work / "transformer", sample.model, "int8", "0"], {}))
        peers, single = [start(*item) for item in files.items()], as_they_arrive(comments[:400], 1)
        together = [
            trial(
                f"{precision}, {tokens} tokens a batch, {streams} at a time",
                worker,
                sorted_by_length(comments, tokens),
                streams,
            )
            for precision, worker in peers
            for tokens in (256, 1024, 4096)
            for streams in (1, CORES)
        ]
        alone = [trial(precision, worker, single) for precision, worker in peers]
        best = race([[trial("all", ours, [comments])], together, [trial("one", ours, single)], alone], 2 * plan.rounds)
    return [
        [sample.title, way, f"{a.rate:,.0f}", f"{b.rate:,.0f}", f"**{a.rate / b.rate:.2f}x**", b.setting]
        + [f"{auc[side.setting]:.3f}" for side in (a, b)]
        for way, a, b in [("all at once", *best[:2]), ("one at a time", *best[2:])]
    ]


def report(plan: Plan) -> None:
    samples = [Sample(plan, name) for name in SETS]
    if plan.wants("recurrent/training"):
        header = ["comments", "vectors", "PyTorch in", "our words a second", "PyTorch's", "ratio", "our memory", "PyTorch's"]
        rows = [training(plan, sample, vectors) for sample in samples for vectors in ("frozen", "tuned")]
        table("Training a BiLSTM, with PyTorch's batches sorted by length", [*header, "our loss", "PyTorch's"], rows)
    if plan.wants("recurrent/scoring"):
        header = ["comments", "given", "our words a second", "ONNX Runtime's", "ratio", "its best setting", "our AUC", "its"]
        rows = [row for sample in samples for row in scoring(plan, sample)]
        table("Scoring with a BiLSTM: we start from text, and ONNX Runtime from sorted ids", header, rows)
