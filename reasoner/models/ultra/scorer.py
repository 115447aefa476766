"""ULTRA as a `Scorer`, on whatever graph it is given."""

import math
from collections.abc import Sequence
from threading import Condition, Lock

import numpy as np
from cachetools import LRUCache, cachedmethod

from reasoner.gpu.devices import HOST, Array, on
from reasoner.graph import Floats, Graph, Ints
from reasoner.logic.atoms import Step
from reasoner.models.ultra.graphs import entity_graph, relation_graph
from reasoner.models.ultra.network import Ultra
from reasoner.models.ultra.paths import carrying_paths
from reasoner.models.ultra.subgraphs import Subgraphs
from reasoner.runtime import cores
from reasoner.runtime.memory import keep_freed_memory

_WHOLE_ENTITIES, _WHOLE_EDGES = 2**16, 2**21  # A larger graph takes a query more than a tenth of a second.
_REACH = 2**14
_EXPLAINED = 1024  # Entities of the subgraph in which paths are looked for.
_CACHED_NUMBERS = 2**24
_RECENT = 64  # Rows, since a large graph's are asked for twice: for candidates, and then for scores.

_Row = tuple[Ints | None, Floats]
"""The entities of a subgraph, or None for all, and the logits of its nodes."""


class NetworkScorer:
    """The network's own vectors must be in the order of the graph's relations. Scores are on the host.

    On a subgraph, the entities that are left out share the odds of the node that stands for them.
    """

    def __init__(self, network: Ultra, graph: Graph):
        keep_freed_memory()
        self.network, self.graph = network, graph
        self.entities: Sequence[str] = graph.entities.ids
        self.relations: Sequence[str] = graph.relations.ids
        size = len(graph.entities)
        is_small = size <= _WHOLE_ENTITIES and 2 * len(graph.facts) <= _WHOLE_EDGES
        self.reach = min(size, network.recipe.reach or (size if is_small else _REACH))
        """How many entities it scores one by one."""
        numbers = 2 * len(graph.relations) * network.recipe.dim
        self._states = LRUCache[object, Array](max(2, _CACHED_NUMBERS // max(1, numbers)))
        self._tables = LRUCache[object, Array](max(2, self._states.maxsize // network.recipe.layers))
        self._recent = LRUCache[object, _Row](_RECENT)
        self._making, self._remembering = (Condition(), Condition()), Lock()

    def scores(self, heads: Ints, relations: Ints, tails: Ints | None = None) -> Floats:
        """Of all tails, or only of some."""
        table = np.empty((len(heads), len(self.entities if tails is None else tails)), np.float32)
        for row, (entities, logits) in zip(table, self._rows(heads, relations), strict=True):
            if entities is None:
                row[:] = logits if tails is None else logits[tails]
                continue
            whole = row if tails is None else np.empty(len(self.entities), np.float32)
            whole[slice(None) if tails is None else tails] = logits[-1] - math.log(len(whole) - len(entities))
            whole[entities] = logits[:-1]
            if tails is not None:
                row[:] = whole[tails]
        return table

    def best(self, heads: Ints, relations: Ints, count: int) -> tuple[Ints, Ints]:
        """The position of a query, and one of its `count` best tails."""
        found = []
        for entities, logits in self._rows(heads, relations):
            places = np.argsort(-logits[: None if entities is None else -1], kind="stable")[:count]
            found.append(places if entities is None else entities[places])
        return np.arange(len(heads)).repeat(list(map(len, found))), np.concatenate(found)

    def paths(self, relation: int, head: int, tail: int) -> list[tuple[Step, ...]]:
        """The stored paths that the score of a fact depends on most, strongest first."""
        exact = self.reach <= _EXPLAINED
        seeds = np.array([[head] if exact else [*dict.fromkeys([head, tail])]])
        around = Subgraphs.around(entity_graph(self.graph), seeds, min(self.reach, _EXPLAINED))
        query, tables = (on(HOST, each) for each in self._for_relation(relation))
        return carrying_paths(self.network.on(HOST), self.graph, around, query, tables, head, tail)

    @cachedmethod(lambda self: self._states, condition=lambda self: self._making[0])
    def relation_states(self, relation: int) -> Array:
        """[directed relations, dim] for a relation that is read forwards."""
        if self.network.is_pretrained:
            return self.network.relation_states(relation_graph(self.graph), relation)
        return on(
            self.network.device, np.zeros((2 * len(self.relations), self.network.recipe.dim), np.float32)
        )

    @cachedmethod(lambda self: self._tables, condition=lambda self: self._making[1])
    def _for_relation(self, relation: int) -> tuple[Array, Array]:
        (vectors,) = self.network.vectors(self.relation_states(relation & ~1), [relation])
        return vectors[relation], self.network.tables(vectors)

    def _rows(self, heads: Ints, relations: Ints) -> list[_Row]:
        queries = zip(relations.tolist(), heads.tolist(), strict=True)
        return cores.spread(self._row, queries) if self.network.device == HOST else [*map(self._row, queries)]

    @cachedmethod(lambda self: self._recent, lock=lambda self: self._remembering)
    def _row(self, query: tuple[int, int]) -> _Row:
        (relation, head), facts = query, entity_graph(self.graph)
        if self.reach == len(self.entities):
            return None, self.network.logits(facts, head, *self._for_relation(relation))
        around = Subgraphs.around(facts, np.array([[head]]), self.reach)
        return around.entities[:-1], self.network.logits(around.edges, 0, *self._for_relation(relation))
