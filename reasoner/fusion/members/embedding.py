"""A trained scorer as a member."""

import numpy as np

from reasoner.fusion.members.base import LOWEST, FeatureValues, FusionMember, RowBatch
from reasoner.gpu.devices import HOST, on
from reasoner.logic.atoms import Evidence
from reasoner.models.scoring import Aligned


class EmbeddingMember(FusionMember):
    """The softmax is over the tails that are not stored. `stored_gain` is what those add to its log-total."""

    warm_start = True

    def __init__(self, name: str, scorer: Aligned):
        self.name, self._scorer = name, scorer
        self.score = f"{name}.log_softmax"
        self.row_features = f"{name}.log_total", f"{name}.stored_gain"
        self.pair_features = (self.score, f"{name}.reverse_score") if scorer.reversible else (self.score,)
        self.unknown_entities, self.unknown_relations = scorer.unknown_entities, scorer.unknown_relations

    def features(self, batch: RowBatch) -> FeatureValues:
        tails, count = None if isinstance(batch.tails, slice) else batch.tails, len(batch.heads)
        both = on(
            HOST, self._scorer.scores(batch.relations, batch.heads, tails, both_ways=self._scorer.reversible)
        )
        scores, peaks = both[:count], batch.peaks(both[:count])
        scores -= peaks[:, None]
        np.maximum(both, LOWEST, out=both)
        whole, unstored = batch.log_totals(np.exp(scores if batch.weights is None else np.minimum(scores, 0)))
        scores -= unstored[:, None]
        rows, pairs = (peaks + unstored, whole - unstored), np.split(both, len(self.pair_features))
        return dict(zip((*self.row_features, *self.pair_features), (*rows, *pairs), strict=True))

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        return self._scorer.evidence(self.name, relation, head, tail, 0.0)
