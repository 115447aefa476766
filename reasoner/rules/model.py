"""What a rule set needs to predict, besides its rules."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from reasoner.errors import InputError
from reasoner.graph.paths import Context

Features = Literal["truth", "log-counts", "counts"]
"""What a body that connects a pair by n paths is worth: its truth times 1, 1 + ln n, or n."""
Biases = Mapping[Context | None, float]
"""The one for None serves every context that is not listed."""
Predicted = Sequence[tuple[str, str, str, float]]
"""Head, relation, tail and truth."""


@dataclass(frozen=True)
class Model:
    types: tuple[str, ...] = ()
    """An entity's context type is the first of these that it has."""
    features: Features = "truth"
    by_samples: bool = False
    """Whether a weight is multiplied by the rule's sample count, as in the paper."""
    biases: Mapping[str, Biases] = field(default_factory=dict)
    """For each relation. In the paper's recipe they are log π."""
    predicted: Predicted = ()
    """A scorer's edges, if bodies are grounded on those as well as on stored facts."""
    penalties: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """For each relation, the log-odds that a pair loses if its head has another tail, and the reverse."""

    def __post_init__(self) -> None:
        numbers = {
            "bias": (bias for biases in self.biases.values() for bias in biases.values()),
            "predicted edge's truth": (truth for *_, truth in self.predicted),
            "penalty": (penalty for both in self.penalties.values() for penalty in both),
        }
        for name, values in numbers.items():
            if not all(map(math.isfinite, values)):
                raise InputError(f"a {name} in this rule set is not a finite number")
