"""Setting facts aside for validation."""

from dataclasses import replace

import numpy as np

from reasoner.graph import Graph, Split

_SHARE = 0.05
_MOST = 5_000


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


def moved_to_valid(graph: Graph, held_out: Graph) -> Graph:
    """The graph with the triples of another taken from its train split into its valid split."""
    facts = graph.facts
    moved = held_out.states(facts) & (facts.split == Split.TRAIN)
    splits = np.where(moved, Split.VALID, facts.split).astype(facts.split.dtype)
    return replace(graph, facts=replace(facts, split=splits))
