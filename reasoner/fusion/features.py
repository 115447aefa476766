"""The members' features side by side, by name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from reasoner.errors import ReasonerError, WorkspaceError
from reasoner.fusion.members.base import FusionMember, RowBatch
from reasoner.graph import Graph, Ints, Mask
from reasoner.graph.arrays import owners


class FeatureNames(NamedTuple):
    """The network's inputs, in order."""

    rows: Sequence[str]
    pairs: Sequence[str]


@dataclass(frozen=True, eq=False)
class Features:
    batch: RowBatch
    rows: Tensor
    """[rows, row features]"""
    pairs: Tensor
    """[rows, pair features, entities]"""


class FeatureSet:
    """The named features of some members on one graph: by default all of them, with the scores first."""

    def __init__(self, graph: Graph, members: Sequence[FusionMember], names: FeatureNames | None = None):
        rows = [name for member in members for name in member.row_features]
        pairs = [name for member in members for name in member.pair_features]
        scores = {member.score for member in members}
        self.graph, self.members = graph, members
        self.names = names or FeatureNames(rows, sorted(pairs, key=lambda name: name not in scores))
        if lacking := {*self.names.rows, *self.names.pairs} - {*rows, *pairs}:
            raise WorkspaceError(f"no member gives the feature {min(lacking)!r}: run `reasoner fuse` again")
        self.scores = {
            self.names.pairs.index(member.score): member
            for member in members
            if member.score in self.names.pairs
        }
        """The members that have a score, by its place among the pair features."""
        self.unknown_entities = np.unique(np.concatenate([each.unknown_entities for each in members]))
        self._unknown_relations = np.concatenate([each.unknown_relations for each in members])

    def require(self, names: Collection[str]) -> None:
        if unknown := [name for name in names if name not in (*self.names.rows, *self.names.pairs)]:
            there = ", ".join((*self.names.rows, *self.names.pairs))
            raise ReasonerError(f"there is no feature named {unknown[0]!r}; there are: {there}")

    def without(self, names: Collection[str]) -> "FeatureSet":
        left = FeatureNames(*([name for name in own if name not in names] for own in self.names))
        if not all(left):
            raise ReasonerError("a fusion needs at least one feature of rows, and one of pairs")
        return FeatureSet(self.graph, self.members, left)

    def covers(self, relations: int | Ints, entities: Ints) -> Mask:
        """Whether every member knows both of each pair."""
        return ~(np.isin(relations, self._unknown_relations) | np.isin(entities, self.unknown_entities))

    def compute(self, relations: Ints, heads: Ints) -> Features:
        facts = self.graph.asserted().adjacency
        offsets, edges = facts.leaving(relations, heads)
        batch = RowBatch(relations, heads, (owners(offsets), facts.tails[edges].astype(np.int64)))
        rows = torch.empty(len(heads), len(self.names.rows))
        pairs = torch.empty(len(heads), len(self.names.pairs), facts.entities)
        columns = dict(
            zip((*self.names.rows, *self.names.pairs), rows.unbind(1) + pairs.unbind(1), strict=True)
        )
        for member in self.members:
            values = member.features(batch)
            for name in columns.keys() & {*member.row_features, *member.pair_features}:
                columns[name].copy_(torch.as_tensor(values[name]))
        return Features(batch, rows, pairs)
