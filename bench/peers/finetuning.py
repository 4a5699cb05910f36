"""Fine-tunes on real data. Hours in all, so each run's figures are kept, and a broken-off run goes on."""

import csv
import gzip
import hashlib
import json
import random
import re
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from plan import Plan
from tables import table

MBERT, XLMR = "google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"
DISTILBERT, MPNET = "distilbert/distilbert-base-uncased", "sentence-transformers/all-mpnet-base-v2"

# Each recipe, with the nearest checkpoint where its own could not be had.
STAND_INS = {
    "minilm": "",
    "mbert": "",
    "xlmr": "",
    "mbert-bilstm": "",
    "xlmr-bilstm": "",
    "muril": MBERT,
    "hing-roberta": XLMR,
    "mpnet": MPNET,
    "mbart": "facebook/bart-large-mnli",
    "sarvam": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "muril-top": MBERT,
    "muril-lora": MBERT,
    "muril-qlora": MBERT,
    "muril-qlora-all": MBERT,
    "deberta-frozen": DISTILBERT,
    "deberta-half": DISTILBERT,
}
SHORT_ROWS = {"train": 1500, "val": 300, "test": 500}
STUDY_C = ["muril-top", "muril-lora", "muril-qlora", "muril-qlora-all"]
ONE_EPOCH = ["train={epochs: 1, checks: 1, drop_duplicates: true}", "transformer.precision=int8"]

# Each set's recipe and settings.
BEST: dict[str, tuple[str, list[str]]] = {
    "trilingual-hate": (
        "minilm",
        [f"transformer.checkpoint={XLMR}", "train={rate: 3e-5, epochs: 3, best_by: auc, threshold_goal: accuracy}"],
    ),
    "dravidian-ta": ("minilm", ["train={epochs: 3, best_by: weighted_f1, checks: 1}"]),
    "sharechat": (
        "minilm",
        [
            "train={rate: 1e-4, epochs: 2}",
            "neural={head: mean, dropout: 0.1}",
            "text={lowercase: true, max_repeat: 2, fold: true, undisguise: true, nfc: true}",
        ],
    ),
    "sarc": ("minilm", ["transformer.checkpoint=FacebookAI/roberta-base", "train.rate=2e-5", "train.epochs=2"]),
}


@dataclass
class Result:
    minutes: float
    megabytes: float
    trained: str
    precision: str
    figures: dict[str, float]


def read(file: Path) -> list[dict[str, str]]:
    with gzip.open(file, "rt", newline="") as rows:
        return list(csv.DictReader(rows))


def write_set(folder: Path, parts: dict[str, list[dict[str, str]]]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for part, rows in parts.items():
        with gzip.open(folder / f"{part}.csv.gz", "wt", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    return folder


def train(plan: Plan, data: Path, recipe: str, settings: list[str]) -> Result:
    flags = ["--recipe", recipe, *(f"--set={setting}" for setting in settings)]
    flags += ["--context-column", "context"] if data.name == "sarc" else []
    out = plan.work / "finetuning" / f"{data.name}-{recipe}-{hashlib.sha256(' '.join(flags).encode()).hexdigest()[:8]}"
    kept, log, peak = (out.with_suffix(suffix) for suffix in (".json", ".log", ".peak"))
    if not kept.exists():
        out.parent.mkdir(exist_ok=True)
        resumed = out.with_suffix(".unfinished").exists()
        files = [data / "train.csv.gz", "--val", data / "val.csv.gz", "--test", data / "test.csv.gz"]
        command = [plan.work / "tameez", "train", *files, *flags, "--out", out, "--format=json", *["--resume"] * resumed]
        with log.open("w") as notes:
            done = subprocess.run(
                ["/usr/bin/time", "-f%M %U %S", f"-o{peak}", *command], stdout=subprocess.PIPE, stderr=notes
            )
        if done.returncode != 0:
            raise SystemExit(f"{recipe} failed: see {log}")
        trained = re.findall(r"([\d,]+) of [\d,]+ parameters train", log.read_text())
        kilobytes, *seconds = map(float, peak.read_text().split())
        made = json.loads((out / "model.json").read_text())["recipe"]
        result = Result(
            minutes=float("nan") if resumed else sum(seconds) / 60,
            megabytes=kilobytes * 1024 / 1e6,
            trained=trained[-1] if trained and "neural" in made else "",
            precision=made.get("transformer", made.get("vectors", {})).get("precision", ""),
            figures={name: value for name, value in json.loads(done.stdout).items() if isinstance(value, float)},
        )
        kept.write_text(json.dumps(asdict(result)))
        shutil.rmtree(out)
    return Result(**json.loads(kept.read_text()))


def show(title: str, names: list[str], runs: list[tuple[list[str], Result]], figures: list[str]) -> None:
    rows = [
        [*cells, r.trained, f"{r.minutes:.1f}", f"{r.megabytes:,.0f}", r.precision]
        + [f"{r.figures[name]:.3f}" if name in r.figures else "" for name in figures]
        for cells, r in runs
    ]
    if rows:
        table(title, [*names, "parameters trained", "core-minutes", "peak MB", "scores in", *figures], rows)


def stand_in(recipe: str) -> list[str]:
    return [f"transformer.checkpoint={STAND_INS[recipe]}"] if STAND_INS.get(recipe) else []


def every_recipe(plan: Plan) -> None:
    whole = plan.data / "bench" / "sharechat"
    parts = {part: random.Random(1).sample(read(whole / f"{part}.csv.gz"), rows) for part, rows in SHORT_ROWS.items()}
    data, short = write_set(plan.work / "sharechat-sample", parts), ["train.epochs=1", "train.batch=16"]
    runs = [
        ([f"`{recipe}`", checkpoint.partition("/")[2] or "its own"], train(plan, data, recipe, stand_in(recipe) + short))
        for recipe, checkpoint in STAND_INS.items()
        if plan.wants(f"short/{recipe}")
    ]
    show(f"One epoch on {SHORT_ROWS['train']:,} rows of sharechat", ["recipe", "checkpoint"], runs, ["macro_f1", "auc"])


def best_recipes(plan: Plan) -> None:
    runs = [
        ([name, f"`{recipe}`"], train(plan, plan.data / "bench" / name, recipe, settings))
        for name, (recipe, settings) in BEST.items()
        if plan.wants(f"best/{name}")
    ]
    show("Whole sets", ["set", "recipe"], runs, ["accuracy", "macro_f1", "weighted_f1", "auc"])


def study_c(plan: Plan) -> None:
    def pooled(part: str) -> list[dict[str, str]]:
        rows = [row for name in ("ta", "ml") for row in read(plan.data / "bench" / f"dravidian-{name}" / f"{part}.csv.gz")]
        return [row | {"label": "offensive" if row["label"].startswith("Offensive") else "not_offensive"} for row in rows]

    data = write_set(plan.work / "dravidian", {part: pooled(part) for part in SHORT_ROWS})
    runs = [
        ([f"`{recipe}`"], train(plan, data, recipe, stand_in(recipe) + ONE_EPOCH * (recipe in STUDY_C)))
        for recipe in ["ngram", *STUDY_C]
        if plan.wants(f"dravidian/{recipe}")
    ]
    show("Tamil and Malayalam pooled, in two classes", ["recipe"], runs, ["accuracy", "macro_f1", "auc"])


def report(plan: Plan) -> None:
    every_recipe(plan)
    best_recipes(plan)
    study_c(plan)
