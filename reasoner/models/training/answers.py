"""The answers of many queries at once on the stored facts, by the walk that embeds them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from reasoner.graph import Adjacency, Ints, Mask, inverse
from reasoner.graph.arrays import offsets_of, order_by, run_starts
from reasoner.runtime.compiled import compiled

_SEARCH = 40  # A binary search costs about as much as looking at this many rows in turn.


@dataclass(frozen=True, eq=False)
class EntitySets:
    """A set for each query, as a ragged array in no order."""

    offsets: Ints
    members: Ints
    negated: bool = False
    """Whether it stands for all other entities. Only an intersection takes such sets."""

    @classmethod
    def singletons(cls, entities: Ints) -> "EntitySets":
        return cls(np.arange(len(entities) + 1), entities.astype(np.int32))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)


class StoredOperators:
    """`Operators` on `EntitySets`. It indexes facts by *rows*: the edges of one relation from one entity."""

    def __init__(self, facts: Adjacency):
        starts = np.flatnonzero(run_starts(facts.keys))
        self._entities, self._tails = facts.entities, facts.tails.astype(np.int32)
        self._edges = np.append(starts, len(facts))
        self._relations, heads = np.divmod(facts.keys[starts], facts.entities)
        self._heads = heads.astype(np.int32)
        self._of_relation = offsets_of(np.bincount(self._relations))
        self._of_entity, self._by_entity = offsets_of(np.bincount(heads)), order_by(heads)
        self.linked = np.flatnonzero(np.diff(self._of_entity))
        """The entities that have a fact."""

    def step_back(self, targets: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
        """For each linked entity a uniform incoming relation, and then a uniform source."""
        rows = self._by_entity[random.integers(self._of_entity[targets], self._of_entity[targets + 1])]
        return inverse(self._relations[rows]), self._tails[
            random.integers(self._edges[rows], self._edges[rows + 1])
        ]

    def project(self, source: EntitySets, relations: Ints) -> EntitySets:
        rows = self._of_relation[relations], self._of_relation[relations + 1]
        index = self._heads, self._edges, self._tails
        return EntitySets(*_project(source.offsets, source.members, *rows, *index, self._entities))

    def intersect(self, branches: Sequence[EntitySets]) -> EntitySets:
        def narrowed(sets: EntitySets, by: EntitySets) -> EntitySets:
            arrays = sets.offsets, sets.members, by.offsets, by.members
            return EntitySets(*_filter(*arrays, not by.negated, self._entities))

        return reduce(narrowed, sorted(branches, key=lambda each: each.negated))

    def negate(self, of: EntitySets) -> EntitySets:
        return replace(of, negated=not of.negated)

    def holds(self, sets: EntitySets, entities: Ints) -> Mask:
        """[queries, entities] whether each set holds each of some distinct entities."""
        return _holds(sets.offsets, sets.members, entities, self._entities)


@compiled
def _project(
    offsets: Ints,
    members: Ints,
    firsts: Ints,
    lasts: Ints,
    heads: Ints,
    edges: Ints,
    tails: Ints,
    entities: int,
) -> tuple[Ints, Ints]:
    """Each query follows the rows from its first to before its last, which are sorted by head."""
    ends, found, count = np.zeros_like(offsets), np.empty(entities + 1, np.int32), 0
    last_query = np.full(entities, -1, np.int32)
    is_source, rows = np.zeros(entities, np.bool_), np.empty(entities + 1, np.int64)
    for query in range(len(firsts)):
        if len(found) <= count + entities:
            found = np.concatenate((found, np.empty_like(found)))
        sources = members[offsets[query] : offsets[query + 1]]
        own, hits = heads[firsts[query] : lasts[query]], 0
        if _SEARCH * len(sources) < len(own):
            for source in sources:
                rows[hits] = row = min(np.searchsorted(own, source), len(own) - 1)
                hits += own[row] == source
        else:
            is_source[sources] = True
            for row, head in enumerate(own):
                rows[hits] = row
                hits += is_source[head]
            is_source[sources] = False
        for row in rows[:hits]:
            for tail in tails[edges[firsts[query] + row] : edges[firsts[query] + row + 1]]:
                found[count] = tail
                count += last_query[tail] != query
                last_query[tail] = query
        ends[query + 1] = count
    return ends, found[:count]


@compiled
def _filter(
    offsets: Ints, members: Ints, other_offsets: Ints, others: Ints, shared: bool, entities: int
) -> tuple[Ints, Ints]:
    """The members that the other set has too, or else those that it lacks."""
    ends, kept, count = np.zeros_like(offsets), np.empty_like(members), 0
    last_query = np.full(entities, -1, np.int32)
    for query in range(len(offsets) - 1):
        for other in others[other_offsets[query] : other_offsets[query + 1]]:
            last_query[other] = query
        for member in members[offsets[query] : offsets[query + 1]]:
            kept[count] = member
            count += (last_query[member] == query) == shared
        ends[query + 1] = count
    return ends, kept[:count]


@compiled
def _holds(offsets: Ints, members: Ints, wanted: Ints, entities: int) -> Mask:
    places = np.full(entities, len(wanted), np.int32)
    places[wanted] = np.arange(len(wanted))
    holds = np.zeros((len(offsets) - 1, len(wanted) + 1), np.bool_)
    for query in range(len(offsets) - 1):
        for member in members[offsets[query] : offsets[query + 1]]:
            holds[query, places[member]] = True
    return holds[:, :-1]
