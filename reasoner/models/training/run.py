"""The record of a model's training."""

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Check:
    """One point of a training curve."""

    step: int
    seconds: float
    loss: float
    mrr: float
    """Filtered, over a fixed sample of validation queries."""


@dataclass
class Run:
    """Where training stands."""

    seed: int
    done: float = 0.0
    """The share of the learning rate's schedule that is behind us."""
    steps_left: int = 0
    seconds_left: float = math.inf
    curve: list[Check] = field(default_factory=list)
    outdated: int = 0
    """How many of the first checks came before the facts changed, and so do not compare with the rest."""

    @property
    def checked(self) -> bool:
        return len(self.curve) > self.outdated

    @property
    def best(self) -> Check:
        return max(reversed(self.curve[self.outdated :]), key=lambda check: check.mrr)
