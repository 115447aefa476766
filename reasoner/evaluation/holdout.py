"""Setting facts aside for validation."""

from dataclasses import replace

import numpy as np

from reasoner.graph import Graph, Split

FEWEST = 20
"""Held-out facts that a fusion needs. With fewer, a lone model is calibrated by cross-validation."""
_SHARE = 0.05
_MOST = 5_000
_MISSING = 0.05  # The least share of a graph that is taken to be missing.


def hold_out(graph: Graph, seed: int, share: float = _SHARE, most: int = _MOST) -> Graph:
    """A seeded sample of the facts, such that every entity and relation keeps one outside it."""
    facts = graph.facts
    order = np.random.default_rng(seed).permutation(len(facts))
    # The first row to name an entity or a relation is kept, and so is every row of the same triple.
    rows, naming = np.arange(len(facts)), np.zeros(len(facts) + 1, np.bool_)
    for columns, names in (((facts.head, facts.tail), graph.entities), ((facts.relation,), graph.relations)):
        firsts = np.full(len(names), len(facts))
        for column in columns:
            np.minimum.at(firsts, column[order], rows)
        naming[firsts] = True
    spare = order[~graph.select(order[naming[:-1]]).states(facts)[order]]
    return graph.select(spare[: min(most, max(1, round(share * len(facts))))])


def validation_split(graph: Graph) -> Graph:
    """The valid split's own facts or, with none, a sample of the train split that is the same each time."""
    valid = graph.only(Split.VALID).without(graph.only(Split.TRAIN))
    return valid if len(valid.facts) else hold_out(graph, seed=0)


def missing_facts(graph: Graph, whole: Graph, held_out: Graph) -> float:
    """How many facts `whole` is taken to lack once some are held out. Only the test split's size is read."""
    return max(held_out.size + int(np.count_nonzero(graph.facts.split == Split.TEST)), _MISSING * whole.size)


def moved(graph: Graph, held_out: Graph, to: Split) -> Graph:
    """The graph with the triples of another taken from its earlier splits into one."""
    facts = graph.facts
    splits = np.where(held_out.states(facts) & (facts.split < to), to, facts.split).astype(facts.split.dtype)
    return replace(graph, facts=replace(facts, split=splits))
