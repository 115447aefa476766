"""Wrong facts, each made from a stored one by changing it a little.

Triples are arrays of [facts, 3]: a head, an undirected relation and a tail.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from reasoner.graph import NO_DOCUMENT, Facts, Graph, Ints, Split
from reasoner.graph.arrays import numbered_rows, run_starts

_TRIES = 10  # For each wrong fact that is wanted, and each way.

Corruption = Callable[[Graph, Ints, Generator], Ints]
"""Changes each of some triples of a graph. What it gives may be stored too."""


def any_peer(graph: Graph, triples: Ints, random: Generator) -> Ints:
    """One end becomes a *peer*: an entity that stands at that end of the relation. All are equally likely."""
    keys = graph.adjacency.keys
    return _with_end_from(keys[run_starts(keys)], len(graph.entities), triples, random)


def common_peer(graph: Graph, triples: Ints, random: Generator) -> Ints:
    """The same, with each peer as likely as it has such facts, so that rarity gives no wrong fact away."""
    return _with_end_from(graph.adjacency.keys, len(graph.entities), triples, random)


def any_entity(graph: Graph, triples: Ints, random: Generator) -> Ints:
    changed, count = triples.copy(), len(triples)
    changed[np.arange(count), random.choice([0, 2], count)] = random.integers(len(graph.entities), size=count)
    return changed


def turned_round(graph: Graph, triples: Ints, random: Generator) -> Ints:
    return triples[:, ::-1]


def looped(graph: Graph, triples: Ints, random: Generator) -> Ints:
    return np.where(random.random((len(triples), 1)) < 0.5, triples[:, [0, 1, 0]], triples[:, [2, 1, 2]])


def wrong_facts(graph: Graph, like: Ints, count: int, ways: Sequence[Corruption], random: Generator) -> Ints:
    """So many distinct corruptions that no split holds, by each way in turn. Fewer if few are to be found."""
    if not count:
        return like[:0]
    true, sources = (
        graph.asserted(),
        like[np.resize(random.permutation(len(like)), (_TRIES * count, len(ways)))],
    )
    made = np.stack([way(true, sources[:, at], random) for at, way in enumerate(ways)], 1).reshape(-1, 3)
    made = made[np.sort(numbered_rows(*made.T)[0])]
    return made[np.flatnonzero((made[:, 0] != made[:, 2]) & ~graph.states(as_facts(made)))[:count]]


def distinct_triples(graph: Graph) -> Ints:
    """In order of relation, head and tail."""
    facts = graph.adjacency
    forwards = facts.relations % 2 == 0
    return np.stack([facts.heads[forwards], facts.relations[forwards] // 2, facts.tails[forwards]], 1)


def as_facts(triples: Ints) -> Facts:
    """Certain, and of the train split."""
    heads, relations, tails = triples.T
    count = len(triples)
    return Facts(
        heads, relations, tails, np.ones(count), np.full(count, Split.TRAIN), np.full(count, NO_DOCUMENT)
    )


def _with_end_from(keys: Ints, entities: int, triples: Ints, random: Generator) -> Ints:
    """`keys` are those of an `Adjacency`, and name the entities that each directed relation leaves."""
    changed, at_tail = triples.copy(), random.integers(2, size=len(triples))
    first = (2 * triples[:, 1] + at_tail) * entities
    drawn = random.integers(keys.searchsorted(first), keys.searchsorted(first + entities))
    changed[np.arange(len(triples)), 2 * at_tail] = keys[drawn] - first
    return changed
