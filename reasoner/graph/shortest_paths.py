"""The shortest paths between two entities, along facts read in either direction.

A path is a sequence of entities, so several facts between the same two make one step. The loops are plain
Python, since a long chain has as many levels as links, and NumPy would be called for each.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np

from reasoner.graph.arrays import offsets_of, order_by, run_starts
from reasoner.graph.graph import Graph

MOST_COUNTED = 10**15
"""The number of paths can double with each step. This many still fit a float, as JSON's readers need."""

_Level = dict[int, list[int]]
"""The entities at one distance from an end, each with its neighbours that are one step nearer to that end."""


class _Neighbours:
    """For each entity, those that a fact with a confidence above 0 joins it to."""

    def __init__(self, graph: Graph):
        facts = graph.asserted().facts
        ends = np.concatenate([facts.head, facts.tail]), np.concatenate([facts.tail, facts.head])
        order = order_by(*ends)
        sources, targets = (column[order] for column in ends)
        firsts = run_starts(sources, targets)
        self._targets = targets[firsts]
        self._offsets = offsets_of(np.bincount(sources[firsts], minlength=len(graph.entities)))

    def of(self, entity: int) -> list[int]:
        found: list[int] = self._targets[self._offsets[entity] : self._offsets[entity + 1]].tolist()
        return found

    def degree(self, entity: int) -> int:
        return int(self._offsets[entity + 1] - self._offsets[entity])


_NEIGHBOURS = WeakKeyDictionary[Graph, _Neighbours]()


class ShortestPaths:
    """Iteration gives the paths with the least sum of degrees first, since one through a hub says little."""

    def __init__(self, graph: Graph, source: int, target: int):
        neighbours = _NEIGHBOURS.get(graph) or _NEIGHBOURS.setdefault(graph, _Neighbours(graph))
        self._source, self._onward = source, _bidirectional_search(neighbours, source, target)
        self._costs, counts, lengths = {target: 0}, {target: 1}, {target: 0}
        for entity, nexts in self._onward.items():
            nexts.sort(key=lambda each: (self._costs[each], each))
            self._costs[entity] = self._costs[nexts[0]] + neighbours.degree(entity)
            counts[entity] = min(sum(counts[each] for each in nexts), MOST_COUNTED)
            lengths[entity] = lengths[nexts[0]] + 1
        self.count = counts.get(source, 0)
        """How many there are, up to `MOST_COUNTED`."""
        self.length = lengths.get(source)
        """The steps of each, or None if there is no path."""

    def __iter__(self) -> Iterator[list[int]]:
        """Each path leaves an earlier one at some step, and takes the cheapest way on from there."""
        turn = count(1)
        detours = [(0, 0, list[int](), 0, self._source)] if self.count else []
        while detours:
            extra, _, earlier, shared, entity = heapq.heappop(detours)
            path = [*earlier[:shared], entity]
            while path[-1] in self._onward:
                best, *others = self._onward[path[-1]]
                for other in others:
                    cost = extra + self._costs[other] - self._costs[best]
                    heapq.heappush(detours, (cost, next(turn), path, len(path), other))
                path.append(best)
            yield path


def _bidirectional_search(neighbours: _Neighbours, source: int, target: int) -> _Level:
    """Each entity on a shortest path with those that can come next, which are listed before it."""
    sides = forwards, backwards = _Side(neighbours, source), _Side(neighbours, target)
    while not (middle := forwards.levels[-1].keys() & backwards.levels[-1].keys()):
        if not min(sides, key=lambda side: side.work).advance():
            return {}
    onward = dict(reversed(list(backwards.ways_back(middle))))
    for entity, previous in forwards.ways_back(middle):
        for each in previous:
            onward.setdefault(each, []).append(entity)
    return onward


class _Side:
    """A breadth-first search from one end."""

    def __init__(self, neighbours: _Neighbours, end: int):
        self._neighbours, self._seen = neighbours, {end}
        self.levels: list[_Level] = [{end: []}]
        self.work = neighbours.degree(end)
        """The steps that the next level would try."""

    def advance(self) -> bool:
        """Add a level, and tell whether it has any entity."""
        level: _Level = defaultdict(list)
        for entity in self.levels[-1]:
            for neighbour in self._neighbours.of(entity):
                if neighbour not in self._seen:
                    level[neighbour].append(entity)
        self._seen.update(level)
        self.levels.append(level)
        self.work = sum(map(self._neighbours.degree, level))
        return bool(level)

    def ways_back(self, entities: set[int]) -> Iterator[tuple[int, list[int]]]:
        """The part of each level that leads to some entities of the last, farthest first, without the end."""
        for level in reversed(self.levels[1:]):
            yield from ((entity, level[entity]) for entity in entities)
            entities = {nearer for entity in entities for nearer in level[entity]}
