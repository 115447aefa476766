"""What a graph nearly always does: the measurements behind suggested constraints.

No step visits all the entities for each relation, so the work grows with the facts alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from reasoner.graph import Adjacency, Graph, Ints, Mask
from reasoner.graph.arrays import numbered, run_starts

Kind = Literal["functional", "inverse functional", "irreflexive", "acyclic", "disjoint"]

LEAST_SUPPORT = 10
MOST_EXCEPTIONS = 0.1
"""As a share of the support."""
_LARGEST_TYPES = 500
_PARTNERS = 3
_OF_CHANCE = 0.25  # Types are disjoint only if they share at most this much of what chance would give.


@dataclass(frozen=True, eq=False)
class Regularity:
    kind: Kind
    about: tuple[str, ...]
    """The identifier of the relation, or those of the two types."""
    support: int
    """The entities that it speaks of."""
    exceptions: Ints
    """Those of them that break it, in ascending order."""
    chances: int
    """Those of them that could well have broken it. With none, it holds for nothing."""

    @property
    def is_plausible(self) -> bool:
        if not len(self.exceptions):
            return self.chances >= LEAST_SUPPORT
        return len(self.exceptions) <= MOST_EXCEPTIONS * self.support

    @property
    def doubt(self) -> float:
        """The share of exceptions, or with none the most that is likely, by the rule of three."""
        return len(self.exceptions) / self.support if len(self.exceptions) else 3 / self.chances


def regularities(graph: Graph) -> list[Regularity]:
    """Those that are plausible, the least doubtful first."""
    graph = graph.asserted()
    found = [*_functions(graph), *_orders(graph), *_disjoint_types(graph)]
    return sorted(
        (each for each in found if each.is_plausible), key=lambda each: (each.doubt, each.about, each.kind)
    )


def _functions(graph: Graph) -> Iterator[Regularity]:
    facts = graph.adjacency
    for way in range(2 * len(graph.relations)):
        span = facts.span(way)
        sources, targets = facts.keys[span] % facts.entities, facts.tails[span]
        firsts = run_starts(sources)
        support, has_choice = int(firsts.sum()), bool((targets != targets[:1]).any())
        kind: Kind = "inverse functional" if way % 2 else "functional"
        about = (graph.relations.ids[way // 2],)
        yield Regularity(kind, about, support, np.unique(sources[~firsts]), support * has_choice)


def _orders(graph: Graph) -> Iterator[Regularity]:
    """Irreflexive and acyclic relations. Only an entity that is both a head and a tail could break either."""
    facts = graph.adjacency
    on_cycle, continued = _cycles(facts)
    for number, relation in enumerate(graph.relations):
        span = facts.span(2 * number)
        heads = facts.keys[span] % facts.entities
        is_loop, firsts = heads == facts.tails[span], run_starts(heads)
        support, chances = int(firsts.sum()), len(np.unique(heads[continued[span] & ~is_loop]))
        loops, cyclic = heads[is_loop], np.unique(heads[on_cycle[span]])
        acyclic = Regularity("acyclic", (relation,), support, cyclic, chances)
        if chances >= LEAST_SUPPORT or len(cyclic) > len(loops):
            yield acyclic
        if len(cyclic):  # Otherwise the other says more.
            yield Regularity("irreflexive", (relation,), support, loops, chances)


def _cycles(facts: Adjacency) -> tuple[Mask, Mask]:
    """[edges] whether a forward edge is on a cycle of its relation, and whether one leads to its head."""
    forwards = np.flatnonzero(facts.relations % 2 == 0)
    keys = facts.keys[forwards]
    nodes, ends = numbered(np.concatenate([keys, keys - keys % facts.entities + facts.tails[forwards]]))
    heads, tails = ends.reshape(2, -1)
    links = csr_array((np.ones(len(heads), np.bool_), (heads, tails)), shape=(len(nodes), len(nodes)))
    _, components = connected_components(links, connection="strong")
    on_cycle, continued = np.zeros((2, len(facts)), np.bool_)
    on_cycle[forwards] = components[heads] == components[tails]
    continued[forwards] = np.bincount(tails[heads != tails], minlength=len(nodes))[heads] > 0
    return on_cycle, continued


def _disjoint_types(graph: Graph) -> Iterator[Regularity]:
    """Not every pair, but each type with the few larger ones whose overlap falls farthest short of chance.

    Those are among the ones that it overlaps at all, and with no such it gets just one. A pair is left out
    if an earlier one has the same exceptions.
    """
    entities, types = graph.typings.T
    sizes = np.bincount(types, minlength=len(graph.types))
    largest = sorted(np.flatnonzero(sizes >= LEAST_SUPPORT), key=lambda at: (-sizes[at], graph.types.ids[at]))
    largest, shape = largest[:_LARGEST_TYPES], (len(graph.types), len(graph.entities))
    members = csr_array((np.ones(len(types), np.int32), (types, entities)), shape=shape)[largest]
    shared, sizes = (members @ members.T).toarray(), sizes[largest]
    lists, typed = np.split(members.indices, members.indptr[1:-1]), np.count_nonzero(np.bincount(entities))
    seen = set[bytes]()
    for place, size in enumerate(sizes.tolist()):
        overlaps, expected = shared[place, :place], size * sizes[:place] / typed
        fits = (overlaps <= np.minimum(MOST_EXCEPTIONS * size, _OF_CHANCE * expected)) & (expected >= 1)
        ranked = np.flatnonzero(fits)[np.argsort(((overlaps + 1) / expected)[fits], kind="stable")]
        for other in ranked[overlaps[ranked] > 0][:_PARTNERS].tolist() or ranked[:1].tolist():
            both = np.sort(lists[place][np.isin(lists[place], lists[other])])
            if not len(both) or both.tobytes() not in seen:
                seen.add(both.tobytes())
                about = tuple(graph.types.ids[largest[each]] for each in (other, place))
                yield Regularity("disjoint", about, size, both, size)
