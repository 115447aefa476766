"""One probability for a fact, from the two that a predictor gives it: from its head, and from its tail.

Relations here are undirected.
"""

from dataclasses import replace

import numpy as np

from reasoner.graph import Floats, Ints, directed
from reasoner.logic.atoms import Atoms, Evidence

MOST_GAIN = 4
"""A fact is at most so many times as likely as either end says, so a search from one end can be exact."""


def pooled(one_way: Floats, other_way: Floats) -> Floats:
    """The mean, within that bound."""
    return np.asarray(np.minimum((one_way + other_way) / 2, MOST_GAIN * np.minimum(one_way, other_way)))


def at_most(one_way: Floats) -> Floats:
    """The highest probability that the other end could give each fact."""
    return pooled(one_way, np.ones_like(one_way))


def fact_truths(atoms: Atoms, heads: Ints, relations: Ints, tails: Ints) -> Floats:
    """[facts] the probability of each. A stored fact has its confidence."""
    return pooled(*_both_ways(atoms, heads, relations, tails))


def fact_evidence(atoms: Atoms, head: int, relation: int, tail: int) -> tuple[Evidence, ...]:
    """The reasons from the end that believes the fact more. Each carries the fact's probability."""
    forwards, backwards = _both_ways(atoms, np.array([head]), np.array([relation]), np.array([tail]))
    if not (truth := float(pooled(forwards, backwards)[0])):
        return ()
    if forwards[0] >= backwards[0]:
        reasons = atoms.evidence(directed(relation), head, tail)
    else:
        reasons = atoms.evidence(directed(relation, backwards=True), tail, head)
    return tuple(replace(reason, truth=truth) for reason in reasons)


def _both_ways(atoms: Atoms, heads: Ints, relations: Ints, tails: Ints) -> tuple[Floats, Floats]:
    forwards, backwards = np.zeros((2, len(heads)))
    for relation in np.unique(relations).tolist():
        at = np.flatnonzero(relations == relation)
        forwards[at] = atoms.truth(directed(relation), heads[at], tails[at])
        backwards[at] = atoms.truth(directed(relation, backwards=True), tails[at], heads[at])
    return forwards, backwards
