"""The graph's precedents as a member."""

import numpy as np

from reasoner.fusion.members.base import FeatureValues, GraphMember, RowBatch
from reasoner.fusion.precedents import precedents_of
from reasoner.graph import inverse


class PrecedentMember(GraphMember):
    """Whether each end has room for the fact, and whether the relation has such pairs. No proof cites it."""

    row_features = ("head_room",)
    pair_features = ("tail_room", "pair_precedent")
    log_factors = (*row_features, *pair_features)

    def features(self, batch: RowBatch) -> FeatureValues:
        precedents, relations = precedents_of(self.graph), batch.relations.tolist()
        heads = [precedents.room(each)[head] for each, head in zip(relations, batch.heads, strict=True)]
        differing = relations if len(set(relations)) > 1 else relations[:1]
        tails = [precedents.room(inverse(each)) for each in differing]
        pairs = np.zeros((len(relations), len(self.graph.entities)), np.float32)
        rows, columns, values = precedents.pairs(batch.relations, batch.heads)
        pairs[rows, columns] = values
        return {"head_room": np.array(heads), "tail_room": np.stack(tails), "pair_precedent": pairs}
