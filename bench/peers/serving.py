"""tameez serve beside FastAPI and a bare net/http handler, with the load generator on the same cores."""

import json
import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import fast_text
import svm
from corpus import Part, read_set, write_varied
from plan import Plan
from process import run
from tables import table
from worker import CORES

SET = "sharechat"
CLIENTS = 32
# The seconds of a run. Sides that are near each other take turns, as a machine's speed drifts.
TURN = 2
# TAMEEZ_SOAK may give the soak's seconds, and TAMEEZ_TRANSFORMER the transformer.
SOAK = 300
TRANSFORMER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@dataclass
class Load:
    answered: int
    refused: int
    rate: float
    p50_ms: float
    p99_ms: float
    # The server's own processor time for a request.
    microseconds: float = 0

    def cells(self) -> list[str]:
        return [f"{self.rate:,.0f}", f"{self.p50_ms:.2f} ms", f"{self.p99_ms:.2f} ms", f"{self.microseconds:,.0f} µs"]


FIGURES = ["requests a second", "median", "p99", "server's CPU a request"]


@dataclass
class Server:
    plan: Plan
    texts: Part
    address: str
    pid: int
    sent: int = 0

    def command(self, seconds: float, *flags: str) -> list[str | Path]:
        shared = ["-addr", self.address, "-clients", str(CLIENTS), "-for", f"{seconds}s", "-skip", str(self.sent)]
        return [self.plan.work / "load", *shared, *flags, self.texts.path]

    def load(self, seconds: float, *flags: str) -> Load:
        before = self.cpu_seconds()
        load = Load(**json.loads(run(self.command(seconds, *flags)).output))
        if load.answered == 0:
            raise SystemExit(f"the server refused all of {load.refused} requests")
        load.microseconds = 1e6 * (self.cpu_seconds() - before) / load.answered
        self.sent += load.answered
        return load

    def best(self, *flags: str) -> Load:
        return max((self.load(TURN, *flags) for _ in range(self.plan.rounds)), key=lambda r: r.rate)

    def cpu_seconds(self) -> float:
        workers = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in [self.pid, *workers]]
        return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")

    def is_idle(self) -> bool:
        before = self.cpu_seconds()
        time.sleep(1)
        return self.cpu_seconds() - before < 0.025

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


@contextmanager
def serving(plan: Plan, texts: Part, command: list[str | Path], peer: Path | None = None) -> Iterator[Server]:
    """Runs a command with a free port in place of PORT, and waits until it has stopped loading."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [str(word).replace("PORT", str(port)) for word in command]
    environment = os.environ | ({"PEER": str(peer)} if peer else {})
    with subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            server = Server(plan, texts, f"127.0.0.1:{port}", process.pid)
            while not (server.is_idle() and listens(port)):
                if process.poll() is not None:
                    raise SystemExit(f"{words[0]} failed: {process.stderr.read()}")
            server.load(1)
            yield server
        finally:
            process.terminate()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def ours(plan: Plan, model: str = "builtin") -> list[str | Path]:
    return [plan.work / "tameez", "serve", "--addr", "127.0.0.1:PORT", "--model", model]


def peer_models(plan: Plan) -> Iterator[tuple[str, Path]]:
    data = read_set(plan.data, SET)
    if plan.quick:
        data.train = Part(data.train.path, data.train.texts[:2000], data.train.labels[:2000])
    if plan.wants("serving/fasttext"):
        yield "fastText", fast_text.fit(data, plan.work).model
    if plan.wants("serving/sklearn"):
        (path := plan.work / "svm.pickle").write_bytes(pickle.dumps(svm.fit(data).pipeline))
        yield "scikit-learn", path


def behind_fastapi(plan: Plan, texts: Part, model: Path, workers: int) -> Load:
    command = [sys.executable, "-m", "uvicorn", "serving_app:app", "--app-dir", Path(__file__).parent, "--port", "PORT"]
    fastest = "--loop uvloop --http httptools --no-access-log --no-proxy-headers --no-server-header --log-level error"
    with serving(plan, texts, [*command, *fastest.split(), "--workers", str(workers)], model) as server:
        return server.best()


def race(plan: Plan, texts: Part) -> None:
    with (
        serving(plan, texts, ours(plan)) as server,
        serving(plan, texts, [plan.work / "load", "-bare", "-addr", "127.0.0.1:PORT"]) as nothing,
    ):
        turns = [(server.load(TURN), nothing.load(TURN)) for _ in range(2 * plan.rounds)]
        we, bare = (max(side, key=lambda r: r.rate) for side in zip(*turns, strict=True))
        half = server.load(2 if plan.quick else 20, "-rate", str(we.rate / 2))
        others = {name: server.best("-api", name.lower()) for name in ("Perspective", "OpenAI")}
        batched = server.best("-batch", "100")
    rows = [["tameez", *we.cells(), ""], ["bare `net/http`", *bare.cells(), f"**{we.rate / bare.rate:.0%}**"]]
    for name, model in peer_models(plan):
        tried = {workers: behind_fastapi(plan, texts, model, workers) for workers in range(1, CORES + 1)}
        workers, they = max(tried.items(), key=lambda item: item[1].rate)
        rows.append([f"{name}, `--workers {workers}`", *they.cells(), f"**{we.rate / they.rate:.1f}x**"])
    table(f"One comment a request, from {CLIENTS} clients", ["server", *FIGURES, "ours to theirs"], rows)
    rows = [["`/v1/score` at half its rate, timed from when each was due", *half.cells()]]
    rows += [[name, *load.cells()] for name, load in (others | {"`/v1/score`, 100 comments a request": batched}).items()]
    table("tameez under other loads", ["load", *FIGURES], rows)


def soak(plan: Plan, texts: Part) -> None:
    seconds, readings = float(os.environ.get("TAMEEZ_SOAK", 5 if plan.quick else SOAK)), 5
    with serving(plan, texts, ours(plan)) as server:
        with subprocess.Popen(server.command(seconds), stdout=subprocess.PIPE, text=True) as generator:
            samples = []
            while generator.poll() is None:
                samples.append(server.megabytes())
                time.sleep(seconds / 500)
            load = Load(**json.load(generator.stdout))
    peaks = [max(samples[i * len(samples) // readings : (i + 1) * len(samples) // readings]) for i in range(readings)]
    header = ["requests", "refused", *(f"to {seconds * (i + 1) / readings:.0f} s" for i in range(readings))]
    table(
        "Peak memory under full load", header, [[f"{load.answered:,}", str(load.refused), *(f"{p:.0f} MB" for p in peaks)]]
    )


def transformer(plan: Plan, few: Part) -> None:
    """Both sides score the same comments, and the time that the command takes to start is left out."""
    model = os.environ.get("TAMEEZ_TRANSFORMER", TRANSFORMER)
    score, rounds = [plan.work / "tameez", "score", "--model", model], range(plan.rounds)
    starting = min(run([*score, "-t", "hi"]).seconds for _ in range(1 + plan.rounds))
    with serving(plan, few, ours(plan, model)) as server:
        turns = []
        for _ in rounds:
            seconds = run([*score, few.path], keep_output=False).seconds - starting
            turns.append((len(few.texts) / seconds, server.load(seconds)))
        batch, load = max(rate for rate, _ in turns), max((load for _, load in turns), key=lambda r: r.rate)
        alone = server.load(2, "-clients", "1")
    rows = [
        ["`tameez score`", f"{batch:,.0f}", "", "", "", ""],
        [f"{CLIENTS} clients", *load.cells(), f"**{load.rate / batch:.0%}**"],
        ["one client", *alone.cells(), f"{alone.rate / batch:.0%}"],
    ]
    table(f"A transformer, `{model}`", ["load", *FIGURES, "of the batch rate"], rows)


def report(plan: Plan) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    data = read_set(plan.data, SET)

    def varied(count: int) -> Part:
        return write_varied(plan.work / f"serve-{count}.csv", [data.train, data.val, data.test], count)

    texts = varied(50_000 if plan.quick else 1_000_000)
    print(
        f"The server and the load generator share {CORES} cores. The comments are {len(texts.texts):,} made from {SET}'s, "
        f"sent in turn, and each rate is the best of {plan.rounds} runs or more. FastAPI has uvloop, httptools and "
        "orjson, the better of one and two workers, no validation and no log.\n"
    )
    if any(plan.wants(f"serving/{cell}") for cell in ("bare", "fasttext", "sklearn")):
        race(plan, texts)
    if plan.wants("serving/soak"):
        soak(plan, texts)
    if plan.wants("serving/transformer"):
        transformer(plan, varied(1000 if plan.quick else 5000))
