"""Real tokens a second of tameez, ONNX Runtime and PyTorch."""

import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.metadata import version

import workload
from plan import Plan
from process import run
from race import Trial, race
from sides import AVX2, ONNX, TAMEEZ, TORCH, Setup, Side
from tables import table
from worker import CORES, Batch, Comment, Worker
from workload import LONG_WINDOW, WINDOW, padded_tokens, real_tokens

SECONDS_A_TRIAL, QUICK_SECONDS = 0.5, 0.2
SORTED_TOKENS = (256, 512, 1024)

WAYS = {"arriving": "batches of 32 as they arrive", "sorted": "all at once", "single": "one at a time"}
DEFAULT, COMMAND = Side(TAMEEZ, "int8"), Side(TAMEEZ, "int8, the whole command")
OURS = [DEFAULT, Side(TAMEEZ, "bfloat16"), Side(TAMEEZ, "float32")]
PEERS = [Side(ONNX, "int8"), Side(ONNX, "float32"), Side(TORCH, "bfloat16"), Side(TORCH, "float32")]
# Probabilities of one model on the same tokens differ by no more than this in float32.
TOLERANCE = 1e-4


@dataclass
class Suite:
    name: str
    title: str
    setup: Setup
    sides: list[Side]
    ways: list[str]


def suites(plan: Plan) -> list[Suite]:
    sides, ways, work = OURS + PEERS, list(WAYS), plan.work
    held = [*OURS, Side(ONNX, "int8"), Side(TORCH, "float32")]
    return [
        Suite("mbert", "mBERT", Setup(work, "mbert", WINDOW), [*OURS, COMMAND, *PEERS], ways),
        Suite("minilm", "Multilingual MiniLM-L12", Setup(work, "minilm", WINDOW), [*OURS, COMMAND, *PEERS], ways),
        # Texts of one length need no padding, so the order that they arrive in makes no difference.
        Suite("long", "mBERT on long texts", Setup(work, "mbert", LONG_WINDOW), sides, ["sorted", "single"]),
        Suite(
            "avx2",
            "mBERT held to AVX2, but for ONNX Runtime, which cannot be",
            Setup(work, "mbert", WINDOW, AVX2),
            held,
            ways,
        ),
    ]


class Entrant:
    """A side's running worker, warmed up on two long comments and a short one."""

    def __init__(self, side: Side, variant: str, worker: Worker, comments: list[Comment], seconds: float) -> None:
        self.side, self.variant, self.worker, self.comments = side, variant, worker, comments
        self.cost = real_tokens if side.tool == TAMEEZ else padded_tokens
        by_length = sorted(comments, key=lambda comment: len(comment.ids))
        probe = [by_length[0], *by_length[-2:]]
        worker.ask([probe[:1]], 1 if side.tool == TAMEEZ else CORES)
        first, second = worker.ask([probe]), worker.ask([probe])
        self.scores = [score["abusive"] for score in first.scores]
        self.budget = seconds * self.cost(probe) / min(first.seconds, second.seconds)

    def draw(self, batches: list[Batch], streams: int = 1) -> list[Batch]:
        count = self.budget / streams / statistics.mean(map(self.cost, batches))
        return workload.representative(batches, max(1, round(count)))

    def trial(self, batches: list[Batch], setting: str = "", streams: int = 1) -> Trial:
        named = ", ".join(filter(None, [self.variant, setting]))
        return Trial(named, streams * sum(map(real_tokens, batches)), lambda: self.worker.ask(batches, streams).seconds)

    def trials(self, way: str) -> Iterator[Trial]:
        if way != "sorted":
            yield self.trial(self.draw(workload.as_they_arrive(self.comments, 32 if way == "arriving" else 1)))
        elif self.side.tool == TAMEEZ:
            yield self.trial([[comment for (comment,) in self.draw(workload.as_they_arrive(self.comments, 1))]])
        else:
            for tokens in SORTED_TOKENS:
                batches = workload.sorted_by_length(self.comments, tokens)
                yield self.trial(self.draw(batches), f"{tokens} tokens a batch")
                if tokens * CORES <= max(SORTED_TOKENS):
                    yield self.trial(self.draw(batches, CORES), f"{tokens} tokens a batch, a stream a core", CORES)


def require_same_work(entrants: list[Entrant]) -> None:
    exact = [entrant for entrant in entrants if entrant.side.precision == "float32"]
    for other in exact[1:]:
        if (gap := max(abs(a - b) for a, b in zip(exact[0].scores, other.scores, strict=True))) > TOLERANCE:
            raise SystemExit(f"{exact[0].side} and {other.side} differ by {gap:.2g}: they are not doing the same work")


def whole_command(setup: Setup, comments: list[Comment]) -> Trial:
    command = setup.score(workload.write_csv(setup.work / "comments.csv", [comment.text for comment in comments]))
    return Trial("", real_tokens(comments), lambda: run(command, keep_output=False).seconds)


def measure(suite: Suite, cells: list[tuple[Side, str]], comments: list[Comment], plan: Plan) -> list[Trial]:
    seconds = QUICK_SECONDS if plan.quick else SECONDS_A_TRIAL
    sides = [side for side in dict(cells) if side != COMMAND]
    with ExitStack() as stack:
        workers = [(side, v, stack.enter_context(suite.setup.start(side, v))) for side in sides for v in side.variants]
        for *_, worker in workers:
            worker.ask([comments[:1]])  # all have loaded before any is sized
        entrants = [Entrant(*started, comments, seconds) for started in workers]
        require_same_work(entrants)
        trials = [
            [whole_command(suite.setup, comments)]
            if side == COMMAND
            else [trial for entrant in entrants if entrant.side == side for trial in entrant.trials(way)]
            for side, way in cells
        ]
        return race(trials, plan.rounds)


def figure(side: Side, rates: dict[Side, float]) -> str:
    if side not in rates:
        return ""
    ours = rates.get(Side(TAMEEZ, side.precision))
    return f"{rates[side]:,.0f}" + (f" ({ours / rates[side]:.2f}x)" if ours and side in PEERS else "")


def lead(side: Side, rates: dict[Side, float]) -> str:
    peers = [rates[peer] for peer in PEERS if peer in rates]
    return f"**{rates[side] / max(peers):.2f}x**" if peers and side in rates else ""


def print_suite(suite: Suite, best: dict[tuple[Side, str], Trial], comments: list[Comment]) -> None:
    columns = [{side: trial.rate for (side, at), trial in best.items() if at == way} for way in suite.ways]
    rows = [
        [
            str(side),
            *(figure(side, rates) for rates in columns),
            best[side, "sorted"].setting if (side, "sorted") in best else "",
        ]
        for side in suite.sides
    ]
    rows += [
        [f"{side}, over the fastest peer", *(lead(side, rates) for rates in columns), ""] for side in (DEFAULT, COMMAND)
    ]
    title = f"{suite.title}: {len(comments):,} texts of {real_tokens(comments) / len(comments):.1f} tokens on average"
    header = ["real tokens a second", *(WAYS[way] for way in suite.ways), "best setting for all at once"]
    table(title, header, [row for row in rows if any(row[1:])])


def report(plan: Plan) -> None:
    print(
        f"ONNX Runtime {version('onnxruntime')} and PyTorch {version('torch')} get token ids, padded and ready, and "
        "sorted by length when they get all at once. Our time starts from text, and the whole command's includes "
        f"loading. Comments are cut to {WINDOW} tokens. Each figure is the best of {plan.rounds}, with the sides in turn. "
        "In brackets is our speed over the peer's at the same precision.\n"
    )
    texts = workload.real_texts(plan)
    for suite in suites(plan):
        cells = [(side, way) for way in suite.ways for side in suite.sides if side != COMMAND or way == "sorted"]
        if cells := [(side, way) for side, way in cells if plan.wants(f"{suite.name}/{side}/{way}")]:
            comments = workload.tokenized(texts, suite.setup.checkpoint, WINDOW)
            if suite.setup.window == LONG_WINDOW:
                comments = workload.joined_to_fill(comments, suite.setup.checkpoint, LONG_WINDOW)
            print_suite(suite, dict(zip(cells, measure(suite, cells, comments, plan), strict=True)), comments)
