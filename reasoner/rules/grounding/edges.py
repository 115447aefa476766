"""The edges on which bodies are grounded, indexed by the entity that they leave."""

from collections.abc import Iterable, Sequence

import numpy as np

from reasoner.graph import Graph, Ints
from reasoner.graph.arrays import offsets_of, order_by, run_starts, spans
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
        keys, tails = stored.keys[usable], stored.tails[usable]
        firsts = np.flatnonzero(run_starts(keys))
        relations, heads = np.divmod(keys[firsts], max(1, self.root))
        by_type, by_kind = order_by(graph.typings[:, 1], graph.typings[:, 0]), order_by(self.kinds)
        sets = [
            (relations + 2 * len(graph.relations), heads),
            (np.full(self.root, self.everything), np.arange(self.root)),
            (self.everything + 1 + graph.typings[by_type, 1], graph.typings[by_type, 0]),
            (self._contexts + self.kinds[by_kind], by_kind),
        ]
        names, members = map(np.concatenate, zip(*sets, strict=True))
        set_firsts, order = np.flatnonzero(run_starts(names)), order_by(heads)
        offsets, edges = spans(firsts[order], np.append(firsts[1:], len(keys))[order])

        self.runs = offsets_of(np.append(np.bincount(heads, minlength=self.root), len(set_firsts)))
        """[entities + 2] each node's runs. A run is its edges of one relation."""
        self.relations = np.concatenate([relations[order], names[set_firsts]], dtype=np.int32)
        """[runs]"""
        self.starts = np.append(offsets[:-1], len(keys) + np.append(set_firsts, len(names)))
        """[runs + 1]"""
        self.tails = np.concatenate([tails[edges], members], dtype=np.int32)
        """[edges]"""
        self.truths = np.ones(len(self.tails), np.float32)
        """[edges]"""
        self.truths[: len(edges)] = stored.truths[usable][edges]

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
