"""What the command line asks of a run."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

LINEAR_PARTS = ["quality", "scoring", "scale"]
OTHER_PARTS = ["transformers", "precision", "training", "finetuning", "tokens", "recurrent", "vectors", "trees", "baselines"]
OTHER_PARTS += ["explaining", "maps", "serving"]


@dataclass
class Plan:
    data: Path
    work: Path
    parts: list[str]
    quick: bool
    only: str

    def wants(self, cell: str) -> bool:
        return re.search(self.only, cell) is not None

    @property
    def rounds(self) -> int:
        return 1 if self.quick else 3


def read_plan() -> Plan:
    parts = LINEAR_PARTS + OTHER_PARTS
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("parts", nargs="*", metavar="PART", default=LINEAR_PARTS, help=", ".join(parts))
    parser.add_argument(
        "--quick", action="store_true", help="a rough look at a part that times a peer's network, vectors or trees"
    )
    parser.add_argument(
        "--only",
        default="",
        metavar="REGEXP",
        help="the tokenizer layouts to run, or the cells: mbert|minilm|long|avx2/SIDE/arriving|sorted|single "
        "(such as 'mbert/.*int8/sorted'), start/mbert|xlmr, precision/sentimix|sarc, training/full|lora/sorted|arriving, "
        "training/qlora (which 'sorted|arriving' leaves out), "
        "serving/bare|fasttext|sklearn|soak|transformer, "
        "recurrent/training|scoring, baselines/RECIPE, and for finetuning short/RECIPE, best/SET and dravidian/RECIPE",
    )
    plan = Plan(**vars(parser.parse_intermixed_args()))
    if unknown := set(plan.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}: choose from {', '.join(parts)}")
    return plan
