"""The highest score that the held-out facts bear out."""

import torch
from torch import Tensor

from reasoner.fusion.stacking.examples import POSITIVE, Examples
from reasoner.models.scaling import LOWEST_CEILING

_DOUBT = 4  # Pairs. A fact is met from both of its ends, so n hits and no miss give n / (n + 2).
_KNEE = 0.9


def ceiling_of(logits: Tensor, examples: Examples, share: float) -> float:
    """The best precision that any number of the highest-scored pairs have, with a few misses added."""
    order, weights = logits.flatten().argsort(descending=True), examples.weights.double()
    hits = (weights * (torch.arange(weights.shape[1]) < POSITIVE)).flatten()[order].cumsum(0)
    chances = (weights * torch.where(examples.rejected, 1, share)[:, None]).flatten()[order].cumsum(0)
    return max(LOWEST_CEILING, float((hits / (chances.maximum(hits) + _DOUBT)).max()))


def held_under(truths: Tensor, ceiling: float) -> Tensor:
    """Squeeze, in place, the truths that are near the ceiling or above it. They keep their order."""
    return (
        truths.clamp_(max=truths.mul(ceiling * (1 - _KNEE)).add_(ceiling * _KNEE)) if ceiling < 1 else truths
    )
