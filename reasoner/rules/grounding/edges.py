"""The edges on which bodies are grounded, indexed by the entity that they leave."""

from collections.abc import Iterable, Sequence

import numpy as np

from reasoner.graph import Graph, Ints
from reasoner.graph.arrays import offsets_of, order_by, run_starts
from reasoner.graph.paths import context_types


class Edges:
    """Facts above 0, without self-loops, and sets of entities.

    A set, such as a type, is a relation from one more node, `root`, to its members. Testing and
    listing a set are then steps like any other, and one search grounds every kind of rule.
    """

    def __init__(self, graph: Graph, types: Sequence[str] = ()):
        self.graph, self.root = graph, len(graph.entities)
        self.types = tuple(types)
        self.kinds = context_types(graph, types)
        """[entities] each entity's place among `types`, or the place after them."""
        self.everything = 4 * len(graph.relations)
        self._contexts = self.everything + 1 + len(graph.types)

        stored = graph.adjacency
        usable = (stored.truths > 0) & (stored.heads != stored.tails)
        heads, relations = stored.heads[usable], stored.relations[usable]
        firsts = run_starts(stored.keys[usable])
        everyone = np.arange(self.root)
        sets = [
            (relations[firsts] + 2 * len(graph.relations), heads[firsts]),
            (np.full(self.root, self.everything), everyone),
            (self.everything + 1 + graph.typings[:, 1], graph.typings[:, 0]),
            (self._contexts + self.kinds, everyone),
        ]
        names, members = map(np.concatenate, zip(*sets, strict=True))
        order = order_by(names, members)
        relations, tails = np.append(relations, names[order]), np.append(stored.tails[usable], members[order])
        padding = (0, len(tails) - len(heads))
        heads = np.pad(heads, padding, constant_values=self.root)
        order = order_by(heads)  # Each head's edges are already in order of relation and tail.
        heads, relations = heads[order], relations[order]
        starts = np.flatnonzero(run_starts(heads, relations))

        self.runs = offsets_of(np.bincount(heads[starts], minlength=self.root + 1))
        """[entities + 2] each node's runs. A run is its edges of one relation."""
        self.relations = relations[starts].astype(np.int32)
        """[runs]"""
        self.starts = np.append(starts, len(order))
        """[runs + 1]"""
        self.tails = tails[order].astype(np.int32)
        """[edges]"""
        self.truths = np.pad(stored.truths[usable], padding, constant_values=1)[order].astype(np.float32)
        """[edges]"""

    def subjects(self, relation: int) -> int:
        """The set of the entities that a directed relation leaves."""
        return 2 * len(self.graph.relations) + relation

    def of_types(self, names: Iterable[str]) -> Ints:
        """The set of each type's entities, or -1 for an unknown type."""
        types = self.graph.types.indices(names)
        return np.where(types < 0, -1, self.everything + 1 + types)

    def of_contexts(self, names: Iterable[str | None]) -> Ints:
        """The set of the entities that have each context type, or -1 for another type."""
        sets = {name: self._contexts + kind for kind, name in enumerate((*self.types, None))}
        return np.array([sets.get(name, -1) for name in names])

    def members(self, of: int) -> Ints:
        """The entities in a set."""
        first = self.runs[self.root]
        low, high = first + self.relations[first:].searchsorted([of, of + 1])
        return self.tails[self.starts[low] : self.starts[high]].astype(np.int64)
