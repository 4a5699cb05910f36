"""Real tokens a second and peak memory of fine-tuning, in tameez and in PyTorch."""

import json
import statistics
import sys
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from importlib.metadata import version

import exports
import workload
from method import Method
from plan import Plan
from process import run
from race import Trial, race
from sides import HERE, KEEP_MEMORY, NO_BARS, TAMEEZ
from tables import table
from worker import Batch, Comment, Worker
from workload import WINDOW, padded_tokens, real_tokens

ROWS, STEPS, QUICK_STEPS = 16, 4, 1
METHODS = {
    "full": ("full", Method(2e-5, WINDOW)),
    "lora": ("LoRA", Method(2e-4, WINDOW, rank=10, alpha=16, dropout=0.1)),
}
ORDERS = {"sorted": "sorted by length", "arriving": "as they arrive"}
# tameez asks for huge pages, so PyTorch has them too.
VARIABLES = KEEP_MEMORY | NO_BARS | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
# On the same batches, the first pass's mean losses differ only by what dropout drops.
TOLERANCE = 0.1


@dataclass
class Labelled(Comment):
    label: int


class Learner:
    """A side's running worker, which passes again and again over one sample of batches."""

    def __init__(self, name: str, worker: Worker, batches: list[Batch], steps: int) -> None:
        self.worker, self.sample = worker, workload.representative(batches, steps)
        self.trial = Trial(name, sum(map(real_tokens, self.sample)), self.learn)
        self.losses: list[float] = []
        self.learn()
        # The largest batch touches all the memory that an epoch's activations would.
        self.trained = worker.ask([max(batches, key=lambda batch: (padded_tokens(batch), real_tokens(batch)))]).trained
        self.megabytes = 0.0

    def learn(self) -> float:
        answer = self.worker.ask(self.sample)
        self.losses.append(statistics.mean(answer.losses))
        self.megabytes = self.worker.peak_megabytes()
        return answer.seconds

    @property
    def fall(self) -> str:
        return f"{self.losses[0]:.3f} to {self.losses[-1]:.3f}"


def labelled_comments(plan: Plan) -> list[Labelled]:
    texts, labels = zip(*workload.real_rows(plan), strict=True)
    comments = workload.tokenized(list(texts), exports.classifier(plan.work, "mbert"), WINDOW)
    return [Labelled(c.text, c.ids, int(label == "abusive")) for c, label in zip(comments, labels, strict=True)]


def measure(plan: Plan, method: Method, variants: list[str], order: str, comments: list[Labelled]) -> list[Learner]:
    """Gives our side, and then PyTorch's variants from the fastest down."""
    arguments = [exports.classifier(plan.work, "mbert"), json.dumps(asdict(method))]
    theirs = sorted(comments, key=lambda comment: len(comment.ids)) if order == "sorted" else comments
    with ExitStack() as stack:
        workers = [(TAMEEZ, stack.enter_context(Worker([plan.work / "training", *arguments], {})), comments)]
        for variant in variants:
            command = [sys.executable, HERE / "torch_trainer.py", *arguments, variant]
            workers.append((variant, stack.enter_context(Worker(command, VARIABLES)), theirs))
        steps = QUICK_STEPS if plan.quick else STEPS
        ours, *peers = [Learner(name, w, workload.as_they_arrive(rows, ROWS), steps) for name, w, rows in workers]
        race([[learner.trial] for learner in (ours, *peers)], plan.rounds)
    return [ours, *sorted(peers, key=lambda peer: -peer.trial.rate)]


def faults(ours: Learner, peer: Learner) -> list[str]:
    name = f"PyTorch with {peer.trial.setting}"
    checks = {
        f"our loss went from {ours.fall}": ours.losses[-1] < ours.losses[0],
        f"the loss of {name} went from {peer.fall}": peer.losses[-1] < peer.losses[0],
        f"we train {ours.trained:,} weights, and {name} {peer.trained:,}": ours.trained == peer.trained,
        f"on the same batches our loss began at {ours.losses[0]:.3f}, and that of {name} at {peer.losses[0]:.3f}": (
            ours.sample != peer.sample or abs(ours.losses[0] - peer.losses[0]) <= TOLERANCE
        ),
    }
    return [fault for fault, holds in checks.items() if not holds]


def cells(ours: Learner, peer: Learner) -> list[str]:
    return [
        f"{ours.trial.rate:,.0f}",
        f"{peer.trial.rate:,.0f}",
        f"**{ours.trial.rate / peer.trial.rate:.2f}x**",
        f"{ours.megabytes:,.0f} MB ({ours.megabytes / peer.megabytes:.0%})",
        f"{peer.megabytes:,.0f} MB",
        ours.fall,
        peer.fall,
    ]


def beside_pytorch(plan: Plan, wanted: list[tuple[str, str]]) -> None:
    comments, rows, found = labelled_comments(plan), [], []
    variants = {name: method.variants for name, (_, method) in METHODS.items()}
    for name, order in wanted:
        title, method = METHODS[name]
        ours, *peers = measure(plan, method, variants[name], order, comments)
        variants[name] = [peers[0].trial.setting]  # only the faster goes on to the next order
        rows += [[title, f"{ORDERS[order]}, {peer.trial.setting}", *cells(ours, peer)] for peer in peers]
        found += [f"{name}/{order}: {fault}" for peer in peers for fault in faults(ours, peer)]
    print(
        f"Batches of {ROWS}, with dropout, AdamW, decay and clipping. We take them as they arrive, at our default "
        f"precision. PyTorch {version('torch')} has bfloat16 autocast, fused AdamW, sdpa and, for LoRA, PEFT "
        f"{version('peft')}; its faster setting comes first. Each figure is the best of {plan.rounds} passes over "
        f"{len(ours.sample)} representative batches, with the sides in turn, after one such pass and the largest batch. "
        "Losses are the means of the first and last pass. In full fine-tuning our memory grows with the distinct tokens "
        "seen, which here are few.\n"
    )
    title = f"Training mBERT: {len(comments):,} texts of {real_tokens(comments) / len(comments):.1f} tokens on average"
    header = [
        "method",
        "PyTorch's setting",
        "our real tokens a second",
        "PyTorch's",
        "ratio",
        "our peak memory",
        "PyTorch's",
    ]
    table(title, [*header, "our loss", "PyTorch's"], rows)
    if found:
        raise SystemExit("\n".join(["the sides are not both learning the same task:", *found]))


def report(plan: Plan) -> None:
    if wanted := [(name, order) for name in METHODS for order in ORDERS if plan.wants(f"training/{name}/{order}")]:
        beside_pytorch(plan, wanted)
    if plan.wants("training/qlora"):
        depth = ["-layers", "1"] if plan.quick else []
        print(f"### QLoRA on {'one layer of ' if depth else ''}a model of Sarvam-1's shape, with random weights\n")
        print(f"```\n{run([plan.work / 'qlora', *depth]).output}```\n", flush=True)
