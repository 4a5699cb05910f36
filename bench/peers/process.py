"""Runs a command, and measures its time and memory."""

import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ONE_CORE = ["taskset", "--cpu-list", "0"]


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command: list[str | Path], keep_output: bool = True) -> Run:
    # GNU time measures from a small parent; a child of this process would be charged its memory.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "--format=%M", f"--output={peak.name}", *command],
            stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise SystemExit(f"{command[0]} failed: {done.stderr}")
        return Run(seconds, int(peak.read()) * 1024 / 1e6, done.stdout)


def fastest(command: list[str | Path], repeats: int = 3, keep_output: bool = False) -> Run:
    return min((run(command, keep_output) for _ in range(repeats)), key=lambda r: r.seconds)
