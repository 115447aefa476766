"""The graph's own structure as a member."""

import numpy as np

from reasoner.fusion.members.base import FeatureValues, GraphMember, RowBatch
from reasoner.fusion.structure import PROFILE, structure_of
from reasoner.graph import inverse


class StructureMember(GraphMember):
    """How each end suits the relation, and whether any fact joins the two. No proof cites it."""

    row_features = tuple(f"head_{name}" for name in PROFILE)
    pair_features = ("linked", "self_loop", *(f"tail_{name}" for name in PROFILE))

    def features(self, batch: RowBatch) -> FeatureValues:
        structure, relations = structure_of(self.graph), batch.relations.tolist()
        linked, self_loop = np.zeros((2, len(relations), len(self.graph.entities)), np.bool_)
        linked[structure.neighbours(batch.heads)] = self_loop[np.arange(len(relations)), batch.heads] = True
        heads = [structure.profile(each)[:, head] for each, head in zip(relations, batch.heads, strict=True)]
        differing = relations if len(set(relations)) > 1 else relations[:1]
        tails = [structure.profile(inverse(each)) for each in differing]
        values = *np.stack(heads, 1), linked, self_loop, *np.stack(tails, 1)
        return dict(zip((*self.row_features, *self.pair_features), values, strict=True))
