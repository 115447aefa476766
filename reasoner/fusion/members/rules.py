"""A rule set as a member."""

from collections.abc import Iterator

import numpy as np

from reasoner.fusion.members.base import NO_PAIRS, FeatureValues, FusionMember, Pairs, RowBatch
from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import ranks_within
from reasoner.logic.atoms import Evidence
from reasoner.rules.atoms import RuleAtoms

_FAINT = 1e-6
_PROPOSED = 256  # For a row.


class RuleMember(FusionMember):
    """Its score is log(1 + truth / 10⁻⁶), and so 0 where no rule fires. Rules apply to any entity."""

    def __init__(self, name: str, rules: RuleAtoms):
        self.name, self._rules = name, rules
        self.score = f"{name}.log_truth"
        self.row_features = f"{name}.log_total_with_stored", f"{name}.log_total"
        self.pair_features = (self.score,)

    def features(self, batch: RowBatch) -> FeatureValues:
        shares = batch.zeros()
        for rows, tails, truths in self._predictions(batch.relations, batch.heads):
            batch.put(shares, (rows, tails), truths / _FAINT)
        shares += 1
        totals = batch.log_totals(shares)
        return dict(zip((*self.row_features, *self.pair_features), (*totals, np.log(shares)), strict=True))

    def propose(self, relations: Ints, heads: Ints) -> Pairs:
        parts = [NO_PAIRS]
        for rows, tails, truths in self._predictions(relations, heads):
            order = np.lexsort((tails, -truths, rows))
            best = order[ranks_within(rows[order]) < _PROPOSED]
            parts.append((rows[best], tails[best]))
        rows, tails = map(np.concatenate, zip(*parts, strict=True))
        return rows, tails

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        return self._rules.evidence(relation, head, tail)

    def fallback(self, scores: Floats) -> Floats:
        return np.expm1(scores) * _FAINT

    def _predictions(self, relations: Ints, heads: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        for relation in set(relations.tolist()):
            places = np.flatnonzero(relations == relation)
            for rows, tails, truths in self._rules.predictions(relation, heads[places]):
                yield places[rows], tails, truths
