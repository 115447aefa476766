"""What the stored facts say about an entity, with no model: how many it has, and of which kinds."""

from collections.abc import Callable
from functools import cache, lru_cache
from threading import Condition
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from reasoner.fusion.roles import EVERYONE, Entities, Roles
from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.arrays import owners, run_starts, spans

PROFILE = ("affinity", "has_relation", "relation_degree", "degree")
"""What is known of an entity for one relation. All but the second are logarithms."""
LARGE = 2**17
"""Entities. Beyond so many, a fusion looks at all of them only where it must."""
_FLOOR = 1e-4
_CACHED_NUMBERS = 2**25


class PerEntity:
    """Some numbers for each directed relation and entity. Those of a whole relation are kept for a while."""

    def __init__(self, compute: Callable[[int, Entities], Floats], entities: int):
        self._compute, self._is_large = compute, entities > LARGE
        kept = max(2, _CACHED_NUMBERS // (len(PROFILE) * max(1, entities)))
        self._whole = lru_cache(kept)(lambda relation: compute(relation, EVERYONE))

    def __call__(self, relation: int, entities: Entities = EVERYONE) -> Floats:
        if self._is_large and not isinstance(entities, slice):
            return self._compute(relation, entities)
        return self._whole(relation)[..., entities]


class Structure:
    def __init__(self, graph: Graph):
        self._facts, self.roles, size = graph.adjacency, Roles(graph), len(graph.entities)
        self._log_degrees = np.log1p(np.bincount(self._facts.tails, minlength=size), dtype=np.float32)
        self.profile = PerEntity(self._profile, size)
        """[PROFILE, entities] for a directed relation that would leave each entity."""
        self.together = cache(lambda relation: self.roles.held_by(self.sources(relation)[0]))
        """[roles] how many of the entities that a directed relation leaves have each."""

    def neighbours(self, heads: Ints, most: int | None = None) -> tuple[Ints, Ints]:
        """The position of a head, and an entity that a stored fact joins it to: at `most` so many a role."""
        places, roles = self.roles.of(heads)
        places, relations = places[roles < self.roles.relations], roles[roles < self.roles.relations]
        starts, stops = self._facts.bounds(relations, heads[places])
        offsets, edges = spans(starts, stops if most is None else np.minimum(stops, starts + most))
        return places[owners(offsets)], self._facts.tails[edges]

    def source_count(self, relation: int) -> int:
        """How many entities a directed relation leaves."""
        return int(self.roles.holders[relation])

    def sources(self, relation: int) -> tuple[Ints, Ints]:
        """Those entities in order, and how many of its facts leave each."""
        keys = self._facts.keys[self._facts.span(relation)]
        firsts = np.flatnonzero(run_starts(keys))
        return keys[firsts] - relation * self._facts.entities, np.diff(firsts, append=len(keys))

    def prior(self, relation: int, entities: Entities = EVERYONE) -> Floats:
        """Roughly in proportion to the facts of a directed relation that each entity is missing."""
        affinity, has, log_degree, _ = self.profile(relation, entities)
        return np.asarray(np.exp(affinity) + 0.3 * has * (1 + log_degree))

    def degrees(self, relation: int, entities: Entities) -> Ints:
        """How many facts of a directed relation leave each entity."""
        if not isinstance(entities, slice):
            return self._facts.degrees(relation, entities)
        size, edges = self._facts.entities, self._facts.span(relation)
        return np.bincount(self._facts.keys[edges] - relation * size, minlength=size)

    def _profile(self, relation: int, entities: Entities) -> Floats:
        degrees, roles = self.degrees(relation, entities), self.roles
        has = degrees > 0
        # How often the holders of an entity's other roles have this one: it tells a film from a person.
        chances = self.together(relation) / (roles.holders + 1)
        chances[relation] = 0
        affinity = roles.sums(chances, entities) / np.maximum(1, roles.counts[entities] - has)
        profile = np.log(affinity + _FLOOR), has, np.log1p(degrees), self._log_degrees[entities]
        return np.stack(profile, dtype=np.float32)


@cached(WeakKeyDictionary(), key=lambda graph: graph, condition=Condition())
def structure_of(graph: Graph) -> Structure:
    """Of the facts that hold. It is kept for as long as the graph is."""
    return Structure(graph.asserted())
