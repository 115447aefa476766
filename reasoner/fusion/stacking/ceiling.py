"""The highest score that the held-out facts bear out."""

import numpy as np

from reasoner.fusion.stacking.examples import POSITIVE, Examples
from reasoner.gpu.devices import Array, namespace
from reasoner.graph import Floats
from reasoner.models.scaling import LOWEST_CEILING

_DOUBT = 4  # Pairs. A fact is met from both of its ends, so n hits and no miss give n / (n + 2).
_KNEE = 0.9


def ceiling_of(logits: Floats, examples: Examples, share: float) -> float:
    """The best precision that any number of the highest-scored pairs have, with a few misses added."""
    order, weights = np.argsort(-logits.ravel()), examples.weights.astype(np.float64)
    hits = (weights * (np.arange(weights.shape[1]) < POSITIVE)).ravel()[order].cumsum()
    chances = (weights * np.where(examples.rejected, 1, share)[:, None]).ravel()[order].cumsum()
    return max(LOWEST_CEILING, float((hits / (np.maximum(chances, hits) + _DOUBT)).max()))


def held_under(truths: Array, ceiling: float) -> Array:
    """Squeeze, in place, the truths that are near the ceiling or above it. They keep their order."""
    if ceiling >= 1:
        return truths
    return namespace(truths).minimum(truths, truths * (ceiling * (1 - _KNEE)) + ceiling * _KNEE, out=truths)
