"""How much precedent the stored facts hold for a new one, whatever a model says of it.

Each figure is the logarithm of a share, so that 0 means usual and a low value unheard of. Shares are counted
over all of a relation's facts, and so hold for a relation too small to have any held out.
"""

from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from reasoner.fusion.roles import Entities
from reasoner.fusion.structure import PerEntity, structure_of
from reasoner.graph import Floats, Graph, Ints, inverse
from reasoner.graph.arrays import owners


class Precedents:
    def __init__(self, graph: Graph):
        self._facts, self._structure = graph.asserted().adjacency, structure_of(graph)
        self.room = PerEntity(self._room, len(graph.entities))
        """[entities] the precedent for one more fact of a directed relation to leave each.

        For an entity with n such facts it is the share, of those with at least n, that have more: the
        relation's observed cardinality. For one with none it is how often the holders of its roles have any.
        """
        self._usual, self._at_least = cache(self._mutual_and_loops), cache(self._with_at_least)

    def pairs(self, relations: Ints, heads: Ints) -> tuple[Ints, Ints, Floats]:
        """The row, the tail and the precedent of the pairs that turn a stored fact round, or are loops."""
        offsets, edges = self._facts.leaving(inverse(relations), heads)
        rows, tails = owners(offsets), self._facts.tails[edges].astype(np.int64)
        rows, tails = rows[tails != heads[rows]], tails[tails != heads[rows]]
        mutual, loops = np.array([self._usual(each // 2) for each in relations.tolist()], np.float32).T
        return np.append(rows, np.arange(len(heads))), np.append(tails, heads), np.append(mutual[rows], loops)

    def _room(self, relation: int, entities: Entities) -> Floats:
        structure, roles, at_least = self._structure, self._structure.roles, self._at_least(relation)
        degrees, counts, together = (
            structure.degrees(relation, entities),
            roles.counts[entities],
            structure.together(relation),
        )
        by_kind = roles.sums(log_share(together, roles.holders), entities) / counts.clip(1)
        # Each of the relation's sources is a case against an entity that shares no role with any.
        by_kind[roles.sums(together, entities) == 0] += log_share(np.zeros(1), at_least[1:2])
        by_degree = log_share(at_least[1:], at_least[:-1])[degrees]
        return np.where((degrees == 0) & (counts > 0), by_kind, by_degree).astype(np.float32)

    def _with_at_least(self, relation: int) -> Ints:
        """How many entities have at least no fact of a directed relation, at least one, and so on."""
        degrees = self._structure.sources(relation)[1]
        counts = np.bincount(degrees, minlength=degrees.max(initial=0) + 2)
        counts[0] = self._facts.entities - len(degrees)
        return counts[::-1].cumsum()[::-1]

    def _mutual_and_loops(self, relation: int) -> Floats:
        """Half counts as usual, since a symmetric relation has gaps too."""
        facts, edges = self._facts, self._facts.span(2 * relation)
        heads, tails = facts.keys[edges] % facts.entities, facts.tails[edges]
        loops = heads == tails
        mutual = facts.locate(2 * relation, tails[~loops], heads[~loops]) >= 0
        totals = len(mutual), self._structure.source_count(2 * relation)
        return log_share(2 * np.array([mutual.sum(), loops.sum()]), np.array(totals))


def log_share(counts: Ints | Floats, totals: Ints | Floats) -> Floats:
    """What never happened in n cases gets 1 / n².

    If it is as likely to be impossible as to have any rate, n cases leave about 1 / n to its being possible,
    and about 1 / n to its rate.
    """
    totals = totals.clip(1)
    return np.asarray(np.log((counts + 1 / totals) / totals).clip(max=0))


@cached(WeakKeyDictionary(), key=lambda graph: graph)
def precedents_of(graph: Graph) -> Precedents:
    """They are kept for as long as the graph is."""
    return Precedents(graph)
