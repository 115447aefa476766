"""What the stored facts say about an entity, with no model: how many it has, and of which kinds."""

from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from scipy.sparse import csr_array

from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.arrays import owners

PROFILE = ("affinity", "has_relation", "relation_degree", "degree")
"""What is known of an entity for one relation. All but the second are logarithms."""
_FLOOR = 1e-4
_CACHED_BYTES = 2**27


class Structure:
    """An entity's *roles* are its types, and the directed relations that leave it."""

    def __init__(self, graph: Graph):
        facts, size, relations = graph.adjacency, len(graph.entities), 2 * len(graph.relations)
        self._facts, heads = facts, facts.heads
        self._neighbours = csr_array((np.ones(len(facts), np.bool_), (heads, facts.tails)), (size, size))
        self._log_degrees = np.log1p(np.bincount(heads, minlength=size))
        holders = np.concatenate([heads, graph.typings[:, 0]])
        roles = np.concatenate([facts.relations, relations + graph.typings[:, 1]])
        shape = size, relations + len(graph.types)
        self.roles = csr_array((np.ones(len(roles), np.bool_), (holders, roles)), shape).astype(np.float32)
        """[entities, roles] 1 where the entity has the role."""
        self.holders, self.role_counts = self.roles.sum(0), self.roles.sum(1)
        self.profile = lru_cache(max(2, _CACHED_BYTES // (4 * len(PROFILE) * max(1, size))))(self._profile)
        """[PROFILE, entities] for a directed relation that would leave each entity."""

    def neighbours(self, heads: Ints) -> tuple[Ints, Ints]:
        """The position of a head, and an entity that any stored fact joins it to."""
        linked = self._neighbours[heads]
        return owners(linked.indptr), linked.indices

    def source_count(self, relation: int) -> int:
        """How many entities a directed relation leaves."""
        return int(self.holders[relation])

    def prior(self, relation: int) -> Floats:
        """[entities] roughly in proportion to the facts of a directed relation that each is missing."""
        affinity, has, log_degree, _ = self.profile(relation)
        return np.asarray(np.exp(affinity) + 0.3 * has * (1 + log_degree))

    def degrees(self, relation: int) -> Ints:
        """[entities] how many facts of a directed relation leave each."""
        size, edges = self._facts.entities, self._facts.span(relation)
        return np.bincount(self._facts.keys[edges] - relation * size, minlength=size)

    def _profile(self, relation: int) -> Floats:
        degrees = self.degrees(relation)
        has = (degrees > 0).astype(np.float32)
        # How often the holders of an entity's other roles have this one: it tells a film from a person.
        chances = (has @ self.roles) / (self.holders + 1)
        chances[relation] = 0
        affinity = (self.roles @ chances) / np.maximum(1, self.role_counts - has)
        profile = np.log(affinity + _FLOOR), has, np.log1p(degrees), self._log_degrees
        return np.stack(profile, dtype=np.float32)


@cached(WeakKeyDictionary(), key=lambda graph: graph)
def structure_of(graph: Graph) -> Structure:
    """Of the facts that hold. It is kept for as long as the graph is."""
    return Structure(graph.asserted())
