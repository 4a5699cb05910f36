"""Times rivals in turn, so that a noisy spell of the machine falls on all of them."""

from collections.abc import Callable
from dataclasses import dataclass

# After the first round, only so many of a cell's settings go on.
FINALISTS = 2


@dataclass
class Trial:
    """One setting of one cell of a table. run does its work once, and gives the seconds."""

    setting: str
    tokens: int
    run: Callable[[], float]
    rate: float = 0


def race(cells: list[list[Trial]], rounds: int) -> list[Trial]:
    """Gives the fastest trial of each cell, with the rate of its best round."""
    cells = [list(trials) for trials in cells]
    for _ in range(rounds):
        for trials in cells:
            for trial in trials:
                trial.rate = max(trial.rate, trial.tokens / trial.run())
            trials[:] = sorted(trials, key=lambda trial: -trial.rate)[:FINALISTS]
    return [trials[0] for trials in cells]
