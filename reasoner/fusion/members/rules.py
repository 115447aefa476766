"""A rule set as a member."""

import numpy as np
import torch
from torch import Tensor

from reasoner.fusion.members.base import FeatureValues, FusionMember, RowBatch
from reasoner.logic.atoms import Evidence
from reasoner.rules.atoms import RuleAtoms

_FAINT = 1e-6


class RuleMember(FusionMember):
    """Its score is log(1 + truth / 10⁻⁶), and so 0 where no rule fires. Rules apply to any entity."""

    def __init__(self, name: str, rules: RuleAtoms):
        self._rules = rules
        self.score = f"{name}.log_truth"
        self.row_features = f"{name}.log_total_with_stored", f"{name}.log_total"
        self.pair_features = (self.score,)

    def features(self, batch: RowBatch) -> FeatureValues:
        shares = torch.zeros(len(batch.heads), len(self._rules.graph.entities))
        for relation in np.unique(batch.relations).tolist():
            places = np.flatnonzero(batch.relations == relation)
            for rows, tails, truths in self._rules.predictions(relation, batch.heads[places]):
                shares.numpy()[places[rows], tails] = truths / _FAINT
        totals = batch.log_totals(shares.add_(1))
        return dict(zip((*self.row_features, *self.pair_features), (*totals, shares.log_()), strict=True))

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        return self._rules.evidence(relation, head, tail)

    def fallback(self, scores: Tensor) -> Tensor:
        return scores.expm1() * _FAINT
