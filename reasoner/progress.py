"""How long jobs tell their caller where they are. Notices go to the `reasoner` logger."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """One report from a long job."""

    task: str
    """What is being done, such as "Training sphere"."""
    fraction: float
    """The share of the task that is done, from 0 to 1."""
    note: str = ""
    """The latest figure worth showing, such as the validation MRR."""


OnProgress = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """Ignore a report."""
