"""Edges by their sources: a lookup of stored or derived ones, and the table that holds the derived."""

from dataclasses import dataclass

import numpy as np

from reasoner.graph import Adjacency, Floats, Graph, Ints, directed
from reasoner.logic.atoms import Rows
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.items import GOAL, PREMISE, TARGET, Items
from reasoner.logic.values.indexes import true_facts


@dataclass(frozen=True, eq=False, slots=True)
class Lookup:
    """The edges that leave some entities."""

    edges: Adjacency
    relation: int
    heads: Ints

    @classmethod
    def stored(cls, graph: Graph, reading: Reading, sources: Ints) -> "Lookup":
        relation = directed(graph.relations.index(reading.name), reading.backwards)
        return cls(true_facts(graph, reading.name), relation, sources)

    def count(self) -> int:
        return int(self.edges.degrees(self.relation, self.heads).sum())

    def rows(self) -> Rows:
        offsets, found = self.edges.leaving(self.relation, self.heads)
        return Rows(offsets, self.edges.tails[found], self.edges.truths[found], np.zeros(len(self.heads)))

    def places(self, targets: Ints) -> Ints:
        """Where the edge from each source to its target stands, or -1 if there is none."""
        return self.edges.locate(self.relation, self.heads, targets)

    def truths(self, targets: Ints) -> Floats:
        places, truths = self.places(targets), np.zeros(len(targets))
        truths[places >= 0] = self.edges.truths[places[places >= 0]]
        return truths


class Table:
    """The rows of one reading, with the last premise of each edge's derivation.

    They are in the order of their making, in arrays with room to spare, so adding one is cheap.
    """

    def __init__(self, entities: int):
        self._numbers = np.zeros(entities, np.int64)
        """Of each source's row, counted from 1."""
        self._rows = self._size = 0
        self._cells = np.zeros((3, 0), np.int64)
        """[3, edges] the row, the target and the premise."""
        self._truths = np.zeros(0)

    def lacks(self, sources: Ints) -> Ints:
        """The first place of each source that has no row yet."""
        places = np.flatnonzero(self._numbers[sources] == 0)
        firsts: Ints = places[np.sort(np.unique(sources[places], return_index=True)[1])]
        return firsts

    def add(self, sources: Ints, answers: Items) -> None:
        """The answers are in the order of their goals, which are places among the sources, and targets."""
        start, stop = self._size, self._size + len(answers)
        if stop > len(self._truths):
            self._cells = np.pad(self._cells, ((0, 0), (0, stop)))
            self._truths = np.pad(self._truths, (0, stop))
        self._numbers[sources] = numbers = np.arange(len(sources)) + self._rows + 1
        goals, targets, premises = map(answers.column, (GOAL, TARGET, PREMISE))
        self._cells[:, start:stop], self._truths[start:stop] = (
            (numbers[goals], targets, premises),
            answers.truths,
        )
        self._rows, self._size = self._rows + len(sources), stop

    def lookup(self, sources: Ints) -> Lookup:
        """A source that has no row has no edges."""
        rows, targets, _ = self._cells[:, : self._size]
        edges = Adjacency(len(self._numbers), rows, targets, self._truths[: self._size])
        return Lookup(edges, 0, self._numbers[sources])

    def premise(self, source: int, target: int) -> int | None:
        (place,) = self.lookup(np.array([source])).places(np.array([target]))
        return int(self._cells[2, place]) if place >= 0 else None
