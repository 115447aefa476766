"""Setting facts aside for validation."""

import numpy as np

from reasoner.graph import Graph

_SHARE = 0.05
_MOST = 5_000


def hold_out(graph: Graph, seed: int, share: float = _SHARE, most: int = _MOST) -> Graph:
    """A seeded sample of the facts, such that every entity and relation keeps one outside it."""
    facts = graph.facts
    order = np.random.default_rng(seed).permutation(len(facts))
    head, relation, tail = (
        column[order].astype(np.int64) for column in (facts.head, facts.relation, facts.tail)
    )
    # The first row to name an entity or a relation is kept, and so is every row of the same triple.
    naming = np.unique(np.stack([head, tail], 1), return_index=True)[1] // 2
    kept = graph.select(order[np.union1d(naming, np.unique(relation, return_index=True)[1])])
    spare = graph.select(order).without(kept)
    return spare.select(np.arange(min(len(spare.facts), most, max(1, round(share * len(facts))))))
