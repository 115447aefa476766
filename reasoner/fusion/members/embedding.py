"""A trained scorer as a member."""

import torch

from reasoner.fusion.members.base import LOWEST, FeatureValues, FusionMember, RowBatch
from reasoner.logic.atoms import Evidence
from reasoner.models.scoring import Aligned


class EmbeddingMember(FusionMember):
    """The softmax is over the tails that are not stored. `stored_gain` is what those add to its log-total."""

    warm_start = True

    def __init__(self, name: str, scorer: Aligned):
        self._name, self._scorer = name, scorer
        self.score = f"{name}.log_softmax"
        self.row_features = f"{name}.log_total", f"{name}.stored_gain"
        self.pair_features = (self.score, f"{name}.reverse_score") if scorer.reversible else (self.score,)
        self.unknown_entities, self.unknown_relations = scorer.unknown_entities, scorer.unknown_relations

    def features(self, batch: RowBatch) -> FeatureValues:
        both = self._scorer.scores(batch.relations, batch.heads, both_ways=self._scorer.reversible)
        scores, *reverse = both.cpu().split(len(batch.heads))
        peaks = scores.amax(1, keepdim=True).nan_to_num_(neginf=0)
        whole, unstored = batch.log_totals(torch.exp(scores.sub_(peaks).clamp_(min=LOWEST)))
        rows = peaks[:, 0] + unstored, whole - unstored
        pairs = scores.sub_(unstored[:, None]), *(each.clamp_(min=LOWEST) for each in reverse)
        return dict(zip((*self.row_features, *self.pair_features), (*rows, *pairs), strict=True))

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        return (Evidence("model", 0.0, self._name),)
