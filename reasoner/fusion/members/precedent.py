"""The graph's precedents as a member."""

from reasoner.fusion.members.base import FeatureValues, GraphMember, RowBatch
from reasoner.fusion.precedents import precedents_of


class PrecedentMember(GraphMember):
    """Whether each end has room for the fact, and whether the relation has such pairs. No proof cites it."""

    row_features = ("head_room",)
    pair_features = ("tail_room", "pair_precedent")
    log_factors = (*row_features, *pair_features)

    def features(self, batch: RowBatch) -> FeatureValues:
        precedents = precedents_of(self.graph)
        rows, tails, values = precedents.pairs(batch.relations, batch.heads)
        return {
            "head_room": batch.at_heads(precedents.room),
            "tail_room": batch.at_tails(precedents.room),
            "pair_precedent": batch.put(batch.zeros(), (rows, tails), values),
        }
