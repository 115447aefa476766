"""The facts on which a fusion learns to place entities that its embeddings have never seen."""

import numpy as np

from reasoner.graph import Graph, Mask, Split

_ENOUGH = 100  # Held-out facts of entities that have no other.
_MOST, _SHARE = 1000, 0.04


def linkless(graph: Graph) -> Mask:
    """[entities] whether no fact that holds names each."""
    return np.asarray(np.bincount(graph.asserted().adjacency.tails, minlength=len(graph.entities)) == 0)


def with_newcomers(whole: Graph, held_out: Graph) -> Graph:
    """Held-out facts, among which are all the facts of some entities.

    Those are the ones that only the valid split names or, if they are few, some of the less linked half.
    """
    facts, unseen = whole.facts, linkless(whole.only(Split.TRAIN))
    new = unseen[facts.head] | unseen[facts.tail]
    if np.count_nonzero(new) < _ENOUGH:
        degrees = np.bincount(whole.adjacency.tails, minlength=len(unseen))
        modest = np.flatnonzero((degrees > 0) & (degrees <= np.median(degrees[degrees > 0])))
        drawn = np.random.default_rng(0).permutation(modest)
        unseen[drawn[degrees[drawn].cumsum() <= min(_MOST, _SHARE * whole.size)]] = True
    return whole.select(unseen[facts.head] | unseen[facts.tail] | held_out.states(facts))
