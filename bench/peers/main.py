"""Runs tameez beside its peers, and prints Markdown tables. bench/run calls it."""

import importlib
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import fast_text
import svm
from corpus import SETS, DataSet, Part, read_set, write_varied
from plan import LINEAR_PARTS, Plan, read_plan
from process import ONE_CORE, fastest, run
from tables import table
from worker import CORES

MILLION = 1_000_000
# scikit-learn's time grows in step with the rows, and a million would take it minutes.
SVM_ROWS = 50_000


class Bench:
    def __init__(self, data: Path, work: Path) -> None:
        self.work = work
        self.tameez = work / "tameez"
        self.model = work / "model"
        self.sets = {name: read_set(data, name) for name in SETS}

    def train(self, train: Part, val: Part | None, *flags: str) -> list[str | Path]:
        return [self.tameez, "train", train.path, *(["--val", val.path] if val else []), "--out", self.model, *flags]

    def answers(self, part: Part) -> list[str]:
        lines = run(self.score(part, self.model)).output.splitlines()
        return [json.loads(line)["label"] for line in lines]

    def calibration_error(self, part: Part) -> float:
        return json.loads(run([self.tameez, "eval", part.path, "--model", self.model, "--format", "json"]).output)["ece"]

    def quality(self) -> None:
        figures, quality_rows, time_rows = [], [], []
        for name, data in self.sets.items():
            peer, test = svm.fit(data), data.test
            run(self.train(data.train, data.val, "--recipe", "tfidf-sgd"))
            plain = self.answers(test)
            one_fit = fastest(self.train(data.train, data.val, "--set", "linear.c=0.18")).seconds
            one_core = fastest([*ONE_CORE, *self.train(data.train, data.val)]).seconds
            tuned = fastest(self.train(data.train, data.val)).seconds
            fast = fast_text.predict(fast_text.fit(data, self.work), test, self.work)
            f1 = [svm.macro_f1(test.labels, a) for a in (self.answers(test), peer.pipeline.predict(test.texts), fast, plain)]
            figures.append(f1)
            quality_rows.append([name, *self.f1_cells(f1), f"{self.calibration_error(test):.3f}"])
            times = [f"{ours:.2f} s ({peer.fit_seconds / ours:.1f}x)" for ours in (one_fit, tuned, one_core)]
            time_rows.append([name, f"{peer.fit_seconds:.2f} s", *times])
        quality_rows.append(["mean", *self.f1_cells([statistics.mean(f1) for f1 in zip(*figures, strict=True)], 4), ""])
        header = ["set", "`ngram`", "SVM", "fastText", "`tfidf-sgd`", "lead over the SVM", "calibration error"]
        table("Macro F1 on test", header, quality_rows)
        table("Training time", ["set", "SVM, one fit", "one fit", "`train`", "`train` on one core"], time_rows)

    @staticmethod
    def f1_cells(f1: list[float], places: int = 3) -> list[str]:
        return [*(f"{figure:.{places}f}" for figure in f1), f"{f1[0] - f1[1]:+.{places}f}"]

    def scoring(self) -> None:
        peer_rows, own_rows = [], []
        for title, trained_on, sources in [
            ("sharechat", "sharechat", ["sharechat"]),
            ("macd-ta", "macd-ta", ["macd-ta"]),
            ("all eight sets", "trilingual-hate", SETS),
        ]:
            data = self.sets[trained_on]
            parts = [part for name in sources for part in (self.sets[name].train, self.sets[name].val, self.sets[name].test)]
            varied = write_varied(self.work / f"score-{title.replace(' ', '-')}.csv", parts, MILLION)
            run(self.train(data.train, data.val))
            peer_rows.append([title, *self.beside_peers(data, varied)])
            own_rows.append([title, *self.other_ways(varied)])
        header = ["rows made from", "bytes a row", "tameez", "fastText", "scikit-learn", "fastText's best setting"]
        table("Rows a second on one core", header, peer_rows)
        header = ["rows made from", "all cores", "memory", "built-in model, all cores", "memory"]
        table("Rows a second, other ways", [*header, "Go, 1 a call, one core", "Go, 1,000 a call, one core"], own_rows)
        starts = [run([self.tameez, "score", "-t", "tu bilkul gadha hai"]) for _ in range(21)]
        median = statistics.median(start.seconds for start in starts)
        print(f"`tameez score -t` takes {1000 * median:.0f} ms and {starts[0].megabytes:.0f} MB (median of 21).\n")

    def score(self, part: Part, model: str | Path) -> list[str | Path]:
        return [self.tameez, "score", part.path, "--model", model, "--format", "jsonl"]

    def beside_peers(self, data: DataSet, varied: Part) -> list[str]:
        fitted = fast_text.fit(data, self.work)
        ours = MILLION / fastest([*ONE_CORE, *self.score(varied, self.model)]).seconds
        peers = [
            fast_text.rows_per_second(fitted, varied, self.work),
            svm.rows_per_second(svm.fit(data), varied.texts[:SVM_ROWS]),
        ]
        row_bytes = sum(len(text.encode()) for text in varied.texts) / MILLION
        return [f"{row_bytes:.0f}", f"{ours:,.0f}", *(f"{p:,.0f} ({ours / p:.1f}x)" for p in peers), f"`{fitted.setting}`"]

    def other_ways(self, varied: Part) -> list[str]:
        cells = []
        for model in (self.model, "builtin"):
            scored = fastest(self.score(varied, model))
            cells += [f"{MILLION / scored.seconds:,.0f}", f"{scored.megabytes:.0f} MB"]
        library = run([*ONE_CORE, self.work / "library", self.model, varied.path])
        return cells + [f"{int(rate):,}" for rate in library.output.split()]

    def scale(self) -> None:
        rows = []
        for name in ("sharechat", "trilingual-hate", "dravidian-ta"):
            data = self.sets[name]
            varied = write_varied(self.work / f"train-{name}.csv", [data.train], MILLION)
            trained = run(self.train(varied, None))
            rows.append([name, str(len(set(varied.labels))), f"{trained.seconds:.0f} s", f"{trained.megabytes:,.0f} MB"])
        table("Training on a million rows", ["rows made from", "classes", "time", "memory"], rows)


def run_part(name: str, plan: Plan) -> None:
    if name in LINEAR_PARTS:
        getattr(Bench(plan.data, plan.work), name)()
    elif name == "tokens":
        subprocess.run([plan.work / "tokens", "-only", plan.only, plan.data, sys.executable], check=True)
    else:
        # Imported late, as only these parts have PyTorch installed for them.
        for module in ["speed", "startup"] if name == "transformers" else [name]:
            importlib.import_module(module).report(plan)


def main() -> None:
    plan = read_plan()
    if {"transformers", "training", "recurrent", "vectors", "trees", "explaining", "maps", "serving"} & set(plan.parts):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    processor = next(line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
    print(f"{len(os.sched_getaffinity(0))} cores of an {processor.partition(': ')[2]}.\n", flush=True)
    for name in plan.parts:
        run_part(name, plan)


if __name__ == "__main__":
    main()
