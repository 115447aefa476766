"""The members' features side by side, by name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reasoner.errors import ReasonerError, WorkspaceError
from reasoner.fusion.members.base import FusionMember, GraphMember, Pairs, RowBatch
from reasoner.fusion.roles import EVERYONE
from reasoner.fusion.structure import LARGE
from reasoner.graph import Floats, Graph, Ints, Mask
from reasoner.graph.arrays import owners
from reasoner.runtime import cores

_SAMPLE = 2048  # Tails that stand for all those which no member proposes.


class FeatureNames(NamedTuple):
    """The network's inputs, in order."""

    rows: Sequence[str]
    pairs: Sequence[str]

    def followed_by(self, other: "FeatureNames") -> "FeatureNames":
        return FeatureNames(*([*dict.fromkeys([*own, *more])] for own, more in zip(self, other, strict=True)))


@dataclass(frozen=True, eq=False)
class Features:
    batch: RowBatch
    rows: Floats
    """[rows, row features]"""
    pairs: Floats
    """[rows, pair features, columns]"""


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
        self.is_large = len(graph.entities) > LARGE
        self.known = np.ones(len(graph.entities), np.bool_)
        """[entities] whether every member knows each."""
        self._known_relations = np.ones(2 * len(graph.relations), np.bool_)
        for each in members:
            self.known[each.unknown_entities] = self._known_relations[each.unknown_relations] = False
        self.covers_all = bool(self.known.all() and self._known_relations.all())

    def require(self, names: Collection[str]) -> None:
        """Each must be that of a feature, or of a member that is made from the graph."""
        known = (
            *self.names.rows,
            *self.names.pairs,
            *(m.name for m in self.members if isinstance(m, GraphMember) and m.name),
        )
        if unknown := [name for name in names if name not in known]:
            there = ", ".join(known)
            raise ReasonerError(f"there is no feature named {unknown[0]!r}; there are: {there}")

    def without(self, names: Collection[str]) -> "FeatureSet":
        """Less some features, and all those of some members. A member that is left with none goes too."""
        names = {*names, *(name for each in self.members if each.name in names for name in _given_by(each))}
        left = FeatureNames(*([name for name in own if name not in names] for own in self.names))
        if not all(left):
            raise ReasonerError("a fusion needs at least one feature of rows, and one of pairs")
        return FeatureSet(self.graph, [each for each in self.members if _given_by(each) - names], left)

    def can_spare(self, member: FusionMember) -> bool:
        return all({*own} - _given_by(member) for own in self.names)

    def covers(self, relations: int | Ints, entities: Ints) -> Mask:
        """Whether every member knows both of each pair."""
        return np.asarray(self._known_relations[relations] & self.known[entities])

    def compute(self, relations: Ints, heads: Ints, only: Pairs | None = None) -> Features:
        """Of whole rows or, on a large graph, of their candidates, a sample and `only` some more pairs."""
        facts = self.graph.asserted().adjacency
        offsets, edges = facts.leaving(relations, heads)
        stored = owners(offsets), facts.tails[edges].astype(np.int64)
        batch = RowBatch(relations, heads, EVERYONE, facts.entities, stored)
        batch = self._sampled(batch, only) if self.is_large else batch
        rows = np.empty((len(heads), len(self.names.rows)), np.float32)
        pairs = np.empty((len(heads), len(self.names.pairs), batch.width), np.float32)
        columns = dict(
            zip((*self.names.rows, *self.names.pairs), (*rows.T, *pairs.swapaxes(0, 1)), strict=True)
        )

        def fill(member: FusionMember) -> None:
            for name, values in member.features(batch).items():
                if name in columns:
                    columns[name][...] = values

        cores.spread(fill, reversed(self.members))  # Models come last, since they can share their work.
        return Features(batch, rows, pairs)

    def _sampled(self, batch: RowBatch, only: Pairs | None) -> RowBatch:
        """With totals over each row's candidates and the sample, whatever the columns and the other rows."""
        proposed = [batch.stored, *(member.propose(batch.relations, batch.heads) for member in self.members)]
        rows, tails = map(np.concatenate, zip(*proposed, strict=True))
        entities, sample = batch.width, (np.arange(len(batch.heads))[:, None], self._sample)
        if only is not None:
            columns = np.unique(np.concatenate([tails, self._sample, only[1]]))
            stored = batch.stored[0], columns.searchsorted(batch.stored[1])
            batch = replace(batch, tails=columns, width=len(columns), stored=stored)
            sample = sample[0], columns.searchsorted(self._sample)
        weights = batch.put(batch.zeros(), (rows, tails), 1)
        others = weights[sample] == 0
        stands_for = (entities - weights.sum(1)) / others.sum(1).clip(1)
        weights[sample] = np.where(others, stands_for[:, None], 1)
        return replace(batch, weights=weights)

    @cached_property
    def _sample(self) -> Ints:
        size = len(self.graph.entities)
        return np.random.default_rng(0).choice(size, min(size, _SAMPLE), replace=False)


def _given_by(member: FusionMember) -> set[str]:
    return {*member.row_features, *member.pair_features}
