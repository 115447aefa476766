"""What makes a lone model's scores probabilities. `fusion.platt` fits and applies it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

LOWEST_CEILING = 0.01


@dataclass(frozen=True)
class Scaling:
    """log-odds = bias + offset + Σ weight × feature. The defaults stand where no fact could be held out."""

    log_softmax: float = 1.0
    head_relation_degree: float = 1.0
    head_room: float = 1.0
    tail_room: float = 1.0
    pair_precedent: float = 1.0
    bias: float = math.log(LOWEST_CEILING)
    ceiling: float = LOWEST_CEILING
    """No truth is above it."""
    negation_scale: float = 1.0
    facts: int = 0
    """How many held-out facts it rests on."""
    folds: int = 1
    """How many sets those were held out in."""
    offsets: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """By a relation's identifier: forwards, and backwards. Any other relation has none."""

    def __str__(self) -> str:
        if not self.facts:
            return f"not probabilities: no held-out fact supports them, so they stay below {self.ceiling:g}"
        how = f"by cross-validation, on {self.facts:,} held-out facts in {self.folds} folds"
        return f"calibrated {how if self.folds > 1 else f'on {self.facts:,} held-out facts'}"
