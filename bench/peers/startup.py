"""Time to the first score and peak memory, of `tameez score` and of a PyTorch script."""

import sys
from pathlib import Path

import workload
from plan import Plan
from process import run
from sides import HERE, Setup
from tables import table

MODELS = {"mbert": "mBERT", "xlmr": "XLM-R"}
TEXT = "tu bilkul gadha hai"


def measure(setup: Setup, sample: Path, rounds: int) -> list[str]:
    (setup.checkpoint / "model.safetensors").read_bytes()  # into the system's cache
    script = [sys.executable, HERE / "torch_score.py", setup.checkpoint, TEXT]
    turns = [(run(setup.score("-t", TEXT)), run(script)) for _ in range(rounds)]
    ours, peer = (min(runs, key=lambda r: r.seconds) for runs in zip(*turns, strict=True))
    times = [f"{ours.seconds:.2f} s", f"{peer.seconds:.2f} s ({peer.seconds / ours.seconds:.1f}x)"]
    # PyTorch's peak on one text is a floor for its peak on the sample, which would take it a minute.
    peaks = [f"{r.megabytes:,.0f} MB ({r.megabytes / peer.megabytes:.0%})" for r in (ours, run(setup.score(sample)))]
    return [*times, f"{peer.megabytes:,.0f} MB", *peaks]


def report(plan: Plan) -> None:
    texts = workload.real_texts(plan)
    sample = workload.write_csv(plan.work / "comments.csv", texts)
    rows = [
        [title, *measure(Setup(plan.work, model, workload.WINDOW), sample, plan.rounds)]
        for model, title in MODELS.items()
        if plan.wants(f"start/{model}")
    ]
    if rows:
        header = ["model", "tameez", "PyTorch", "PyTorch's peak memory", "ours", f"ours on all {len(texts):,} comments"]
        table("The first score from a warm cache, and memory as a share of PyTorch's on that one text", header, rows)
