"""The graph's own structure as a member."""

from functools import cache

import numpy as np

from reasoner.fusion.members.base import FeatureValues, GraphMember, Pairs, RowBatch
from reasoner.fusion.structure import PROFILE, structure_of
from reasoner.graph import Graph, Ints, inverse
from reasoner.graph.arrays import ranks_within

_COMMON, _NEAR, _FAN = 1024, 128, 4


class StructureMember(GraphMember):
    """How each end suits the relation, and whether any fact joins the two. No proof cites it."""

    row_features = tuple(f"head_{name}" for name in PROFILE)
    pair_features = ("linked", "self_loop", *(f"tail_{name}" for name in PROFILE))

    def __init__(self, graph: Graph):
        super().__init__(graph)
        self._commonest = cache(self._commonest_tails)

    def features(self, batch: RowBatch) -> FeatureValues:
        structure = structure_of(self.graph)
        linked = batch.put(batch.zeros(), structure.neighbours(batch.heads), 1)
        self_loop = batch.put(batch.zeros(), (np.arange(len(batch.heads)), batch.heads), 1)
        values = *batch.at_heads(structure.profile), linked, self_loop, *batch.at_tails(structure.profile)
        return dict(zip((*self.row_features, *self.pair_features), values, strict=True))

    def propose(self, relations: Ints, heads: Ints) -> Pairs:
        """The relation's commonest tails, the head, and some of the entities within two hops of it."""
        common = list(map(self._commonest, relations.tolist()))
        parts = [(np.arange(len(heads)).repeat(list(map(len, common))), np.concatenate(common))]
        parts.append((np.arange(len(heads)), heads))
        for _ in range(2):
            places, tails = structure_of(self.graph).neighbours(parts[-1][1], _FAN)
            kept = ranks_within(rows := parts[-1][0][places]) < _NEAR
            parts.append((rows[kept], tails[kept]))
        rows, tails = map(np.concatenate, zip(*parts, strict=True))
        return rows, tails

    def _commonest_tails(self, relation: int) -> Ints:
        tails, counts = structure_of(self.graph).sources(inverse(relation))
        return tails[np.argsort(-counts, kind="stable")[:_COMMON]]
