"""The two graphs that ULTRA passes messages along: of the entities, and of the relations."""

from threading import Condition
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from reasoner.errors import ReasonerError
from reasoner.gpu.messages.edges import Edges
from reasoner.graph import Graph, Ints, Mask, inverse
from reasoner.runtime.standalone import standalone

MOST_RELATIONS = 4096
"""The graph of relations may join every two of them."""


@cached(WeakKeyDictionary(), key=lambda graph: graph, condition=Condition())
def entity_graph(graph: Graph) -> Edges:
    """A fact's head receives from its tail by the directed relation, as strongly as the fact is true."""
    facts = graph.asserted().adjacency
    return Edges.of(len(graph.entities), facts.heads, facts.relations, facts.tails, facts.truths)


@cached(WeakKeyDictionary(), key=lambda graph: graph, condition=Condition())
def relation_graph(graph: Graph) -> Edges:
    """Directed relations a and b are joined if they share an entity.

    The kind is 0 for a head of both, 1 a tail of both, 2 a head of a and tail of b, and 3 the converse.
    """
    require_few_relations(graph)
    facts, count = entity_graph(graph), 2 * len(graph.relations)
    heads, turned = np.zeros((count, count), np.bool_), inverse(np.arange(count))
    _mark_shared_heads(facts.offsets, facts.kinds, np.empty(count, np.int32), heads)
    joined = np.stack([heads, heads[turned][:, turned], heads[:, turned], heads[turned]], 1)
    receivers, kinds, sources = np.nonzero(joined)
    return Edges.of(count, receivers, kinds, sources, np.ones(len(kinds)))


def require_few_relations(graph: Graph) -> None:
    if (count := len(graph.relations)) > MOST_RELATIONS:
        raise ReasonerError(f"ULTRA takes at most {MOST_RELATIONS:,} relations, and there are {count:,}")


@standalone
def _mark_shared_heads(offsets: Ints, kinds: Ints, own: Ints, shared: Mask) -> None:
    for entity in range(len(offsets) - 1):
        count = 0
        for edge in range(offsets[entity], offsets[entity + 1]):
            if not count or kinds[edge] != own[count - 1]:
                own[count] = kinds[edge]
                count += 1
        for first in range(count):
            for second in range(count):
                shared[own[first], own[second]] = True
