"""A side of a comparison, in a process of its own: it reads a job a line, and answers with the time that it took.

A peer is a function from a padded batch to logits, given to serve. bench/transformer does the same for tameez.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import softmax

CORES = 2


@dataclass
class Comment:
    text: str
    ids: list[int]


Batch = list[Comment]
# A step takes token ids, their mask and a number of threads.
Step = Callable[[np.ndarray, np.ndarray, int], np.ndarray]


@dataclass
class Answer:
    seconds: float
    scores: list[dict[str, float]] = field(default_factory=list)
    # A worker that trains gives each step's loss, and the number of weights that it trains.
    losses: list[float] = field(default_factory=list)
    trained: int = 0


class Worker:
    def __init__(self, command: list[str | Path], variables: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | variables
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def ask(self, batches: list[Batch], streams: int = 1) -> Answer:
        """With several streams, each has its share of the cores and does all of the batches."""
        job = {"batches": [[asdict(comment) for comment in batch] for batch in batches], "streams": streams}
        print(json.dumps(job), file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            raise SystemExit(f"{' '.join(map(str, self.process.args))} failed")
        return Answer(**json.loads(line))

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def padded(rows: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    ids, mask = np.zeros((2, len(rows), max(map(len, rows))), np.int64)
    for at, row in enumerate(rows):
        ids[at, : len(row)], mask[at, : len(row)] = row, 1
    return ids, mask


def wait_until_idle() -> None:
    """Thread pools spin for a while after their work, which would cost the next side a core."""
    while True:
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.002:
            return


def reply(answer: Answer) -> None:
    wait_until_idle()
    print(json.dumps(asdict(answer)), flush=True)


def serve(step: Step, checkpoint: Path) -> None:
    labels = list(json.loads((checkpoint / "config.json").read_text())["id2label"].values())
    pool = ThreadPoolExecutor(CORES)

    def stream(inputs: list[tuple[np.ndarray, np.ndarray]], threads: int) -> list[np.ndarray]:
        return [step(ids, mask, threads) for ids, mask in inputs]

    for line in sys.stdin:
        job = json.loads(line)
        inputs, streams = [padded([comment["ids"] for comment in batch]) for batch in job["batches"]], job["streams"]
        start = time.perf_counter()
        if streams == 1:
            logits = stream(inputs, CORES)
        else:
            logits, *_ = pool.map(stream, [inputs] * streams, [CORES // streams] * streams)
        seconds = time.perf_counter() - start
        scores = [dict(zip(labels, row, strict=True)) for row in softmax(np.concatenate(logits), axis=1).tolist()]
        reply(Answer(seconds, scores))
