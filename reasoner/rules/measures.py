"""The counts behind a rule's support and confidences."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple


class Measures(NamedTuple):
    """Counts of distinct pairs, within the rule's context if it has one."""

    support: int = 0
    """Pairs for which the body and the head hold."""
    body_pairs: int = 0
    """Pairs for which the body holds."""
    pca_pairs: int = 0
    """Body pairs whose subject has some fact of the head's relation."""
    head_facts: int = 0
    """Pairs for which the head's relation holds."""
    groundings: int = 0
    """Paths that match the body."""
    exact: bool = True
    """False for estimates: those from a sample of subjects, and those that a file only implies."""


class _WithChance(Measures):
    """Programs unpack the six counts, so a further one is an attribute outside the tuple."""

    chance: float


def with_chance(counts: Iterable[Any], chance: float | None) -> Measures:
    if chance is None:
        return Measures(*counts)
    measures = _WithChance(*counts)
    measures.chance = chance
    return measures


def chance_support(measures: Measures) -> float | None:
    """The support to expect if the head's facts were shuffled, with each entity keeping its number of them.

    None for counts from another miner's file, or from a set saved in format 1.
    """
    return getattr(measures, "chance", None)


def least_confidence(measures: Measures, errors: float) -> float:
    """The lower end of Wilson's interval for the confidence, so many standard errors wide on each side."""
    support, pairs = measures.support, max(measures.body_pairs, measures.support)
    if not support:
        return 0.0
    spread = errors * math.sqrt(support * (pairs - support) / pairs + errors**2 / 4)
    return (support + errors**2 / 2 - spread) / (pairs + errors**2)
