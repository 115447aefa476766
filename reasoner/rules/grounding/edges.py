"""The edges on which bodies are grounded, indexed by the entity that they leave."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from reasoner.graph import Graph, Ints
from reasoner.graph.arrays import offsets_of, order_by, run_starts, spans
from reasoner.graph.paths import context_types

_MOST_WORDS = 2**22


class Directory(NamedTuple):
    """Finds a node's run of a relation in one read, as a rank in a bit vector (Jacobson 1989)."""

    words: Ints
    """The low 32 bits say which relations a node has. The high ones count the runs before the word."""
    words_a_node: int
    """The last node takes as many more as its sets need."""
    shift: int
    """A bit stands for 2^shift relations. Where one bit each would take too much room, a search is left."""

    @classmethod
    def of(cls, nodes: Ints, relations: Ints, root: int, of_entities: int, of_root: int) -> Self:
        """From each run's node and relation, in order, and how many relations the nodes could have."""
        last = max(of_entities - 1, 0)
        shift = (last // (32 * max(1, _MOST_WORDS // (root + 1)))).bit_length()
        each = (last >> shift >> 5) + 1
        places, bits = nodes * each + (relations >> shift >> 5), np.int64(1) << (relations >> shift & 31)
        words = offsets_of(np.bincount(places, minlength=root * each + (of_root >> shift >> 5) + 1)) << 32
        firsts = np.flatnonzero(run_starts(places))
        words[places[firsts]] |= np.bitwise_or.reduceat(bits, firsts)
        return cls(words, each, shift)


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
        keys, tails, truths = stored.keys[usable], stored.tails[usable], stored.truths[usable]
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

        self.relations = np.concatenate([relations[order], names[set_firsts]], dtype=np.int32)
        """[runs] node by node. A run is a node's edges of one relation."""
        nodes, self._first_set = np.append(heads[order], np.full(len(set_firsts), self.root)), len(heads)
        self.directory = Directory.of(
            nodes, self.relations, self.root, self.subjects(0), self._contexts + len(types) + 1
        )
        self.most_edges = int(np.bincount(tails).max(initial=0))
        """Of one entity."""
        self.starts = np.append(offsets[:-1], len(keys) + np.append(set_firsts, len(names)))
        """[runs + 1]"""
        self.tails = np.concatenate([tails[edges], members], dtype=np.int32)
        """[edges]"""
        self.truths = np.ones(len(self.tails), np.float32)
        """[edges]"""
        self.truths[: len(edges)] = truths[edges]
        self.witnesses = np.full(len(members), self.root, np.uint32)
        """[edges of sets] for a relation's subject, a tail that it has for certain; or else `root`."""
        self.witnesses[: len(firsts)] = np.where(truths[firsts] == 1, tails[firsts], self.root)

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
        first = self._first_set
        low, high = first + self.relations[first:].searchsorted([of, of + 1])
        return self.tails[self.starts[low] : self.starts[high]].astype(np.int64)
