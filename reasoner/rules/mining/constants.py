"""Rules with a constant: `r(X,c) <= b(X,d)`, `r(X,c) <= b(X,A)` and `r(X,c) <= Type(X)`, at either end.

A rule's *strength* is -log(1 - confidence), which is what it would add to a noisy-or. Fitted factors turn
strengths into weights: see `effects`.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reasoner.graph import Floats, Ints, directed
from reasoner.graph.arrays import numbered, run_starts
from reasoner.rules.clause import Clause, Literal, Term
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.measuring import THOROUGH, measure
from reasoner.rules.measures import Measures

_PSEUDO_COUNT = 5
"""Failures imagined for each rule, so that a few lucky pairs are not taken for certainty."""
_MOST_PRODUCTS = 30_000_000


@dataclass(frozen=True, eq=False)
class ConstantRules:
    clauses: list[Clause]
    measures: list[Measures]
    strengths: Floats
    """[2, rules] for a new pair, and for a supporting one, as it would be had that fact been missing."""


NO_CONSTANTS = ConstantRules([], [], np.zeros((2, 0)))


class ConstantSearch:
    """Counts, by one sparse product for each relation, which features go with which of its tails."""

    def __init__(self, edges: Edges, usable: Ints, typed: bool):
        """Bodies take the `usable` relations, and types if `typed`."""
        self._edges, stored = edges, edges.graph.adjacency
        keep = np.isin(stored.relations // 2, usable) & (stored.truths > 0) & (stored.heads != stored.tails)
        heads, relations, tails = stored.heads[keep], stored.relations[keep], stored.tails[keep]
        firsts = run_starts(stored.keys[keep])
        entities, types = edges.graph.typings[: None if typed else 0].T.astype(np.int64)
        # A feature is a relation and an entity, a relation and `root` for any entity, or -1 - type.
        width = edges.root + 1
        codes = np.concatenate(
            [relations * width + tails, relations[firsts] * width + edges.root, -1 - types]
        )
        self._features, columns = numbered(codes)
        holders = np.concatenate([heads, heads[firsts], entities])
        self._has = sparse.csr_array(
            (np.ones(len(codes), np.int32), (holders, columns)), (edges.root, len(self._features))
        )
        self._sizes = np.bincount(columns)

    def find(self, relation: int, limit: int, min_support: int, min_confidence: float) -> ConstantRules:
        """About `limit` rules, the most useful of each of the four pools."""
        clauses: list[Clause] = []
        bars: list[float] = []
        for backwards in (False, True):
            features, constants, support = self._supported(directed(relation, backwards), max(min_support, 2))
            use = _use(support, self._sizes[features])
            general = (self._features[features] < 0) | (
                self._features[features] % (self._edges.root + 1) == self._edges.root
            )
            for pool, share in ((general, 0.15), (~general, 0.35)):
                ranked = np.flatnonzero(pool & (support >= min_confidence * (self._sizes[features] - 1)))
                ranked = ranked[np.argsort(-use[ranked], kind="stable")]
                best, rest = np.split(ranked, [int(share * limit)])
                pairs = zip(self._features[features[best]].tolist(), constants[best].tolist(), strict=True)
                clauses += [
                    self._clause(relation, backwards, feature, constant) for feature, constant in pairs
                ]
                bars += [use[rest[0]] if len(rest) else 0] * len(best)

        measures = measure(clauses, self._edges, THOROUGH)
        support, sizes = np.array([(m.support, m.body_pairs) for m in measures], np.int64).reshape(-1, 2).T
        # Without one of its facts, a rule has less support, and might not have been chosen at all.
        without = np.where(
            (support > max(min_support, 2)) & (_use(support - 1, sizes) >= bars), support - 1, 0
        )
        strengths = -np.log1p(-np.stack([support, without]) / (sizes + _PSEUDO_COUNT))
        kept = np.flatnonzero((support >= max(min_support, 2)) & (support >= min_confidence * sizes))
        return ConstantRules([clauses[i] for i in kept], [measures[i] for i in kept], strengths[:, kept])

    def _supported(self, relation: int, min_support: int) -> tuple[Ints, Ints, Ints]:
        """Pairs of a feature and a tail, and how many entities have both."""
        stored, width = self._edges.graph.adjacency, self._edges.root + 1
        span = stored.span(relation)
        heads, tails = stored.keys[span] % self._edges.root, stored.tails[span]
        keep = (stored.truths[span] > 0) & (np.bincount(tails)[tails] >= min_support)
        # An entity with very many features and tails would fill the memory with pairs that only it supports.
        costs = np.diff(self._has.indptr)[heads] * keep
        order = np.argsort(costs, kind="stable")
        keep[order[costs[order].cumsum() > _MOST_PRODUCTS]] = False
        facts = sparse.csr_array(
            (np.ones(keep.sum(), np.int32), (tails[keep], heads[keep])), (width - 1,) * 2
        )
        both = (facts @ self._has).tocoo()
        keep = (both.data >= min_support) & (
            self._features[both.col] != relation * width + both.row.astype(np.int64)
        )
        return both.col[keep], both.row[keep], both.data[keep].astype(np.int64)

    def _clause(self, relation: int, backwards: bool, feature: int, constant: int) -> Clause:
        graph, variable = self._edges.graph, int(backwards)

        def literal(along: int, other: Term) -> Literal:
            return Literal(
                graph.relations.ids[along // 2], (other, variable) if along % 2 else (variable, other)
            )

        along, value = divmod(feature, self._edges.root + 1)
        if feature < 0:
            body = Literal(graph.types.ids[-1 - feature], (variable,))
        else:
            body = literal(along, 2 if value == self._edges.root else graph.entities.ids[value])
        return Clause(literal(directed(relation, backwards), graph.entities.ids[constant]), (body,))


def _use(support: Ints, sizes: Ints) -> Floats:
    """Support times confidence: how many facts a rule can be expected to put first."""
    return support**2 / (sizes + _PSEUDO_COUNT)
