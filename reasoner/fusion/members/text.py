"""The entities' names and descriptions as a member."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reasoner.fusion.meanings import Meanings
from reasoner.fusion.members.base import FeatureValues, FusionMember, Pairs, RowBatch
from reasoner.fusion.mentions import mentions
from reasoner.fusion.structure import structure_of
from reasoner.graph import Adjacency, Floats, Graph, Ints, inverse
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import Evidence

_SHARPNESS = np.array([20, 10, 10, 10, 10], np.float32)[:, None, None]  # Makes each cosine a log-score.
_VOTE = 12.0  # An entity's vote is exp(this × its cosine).
_FAN = 16  # Neighbours of one relation.
_PROPOSED = 128  # For a row.


@dataclass(frozen=True, eq=False)
class Texts:
    """Of each entity of a graph, whichever of its facts are stored."""

    names: Sequence[str]
    texts: Sequence[str]
    vectors: Floats

    @cached_property
    def mentions(self) -> Adjacency:
        return mentions(self.names, self.texts)


class TextMember(FusionMember):
    """It follows from the stored facts in closed form, so it needs no training and knows any entity."""

    name, score, warm_start = "text", "text_expected", True
    row_features = ("text_log_total", "text_peers_total")
    pair_features = (
        "text_expected",
        "text_expecting",
        "text_alike",
        "text_like_stored",
        "text_like_neighbours",
        "text_peers",
        "text_mentions",
        "text_mentioned",
    )
    log_factors = ("text_like_stored",)

    def __init__(self, graph: Graph, texts: Texts):
        self._graph, self._facts, self._texts = graph, graph.asserted().adjacency, texts
        self._meanings, self._mentions = Meanings(texts.vectors, self._facts), texts.mentions

    def inputs(self) -> object:
        return zlib.crc32("\n".join(self._texts.texts).encode(errors="replace"))

    def features(self, batch: RowBatch) -> FeatureValues:
        meanings, queries = (
            self._meanings,
            list(zip(batch.relations.tolist(), batch.heads.tolist(), strict=True)),
        )
        offsets, edges = self._facts.leaving(batch.relations, batch.heads)
        groups = (
            (owners(offsets), self._facts.tails[edges]),
            structure_of(self._graph).neighbours(batch.heads, _FAN),
        )
        aims: list[Any] = [
            [meanings.expected(*each) for each in queries],
            [meanings.expecting(inverse(relation), head) for relation, head in queries],
            meanings.vectors[batch.heads],
            *(
                [meanings.vectors[others[rows == row]].sum(0) for row in range(len(queries))]
                for rows, others in groups
            ),
        ]
        cosines = meanings.cosines(np.concatenate(aims)).reshape(len(aims), len(queries), -1)
        votes = np.stack([self._votes(*each, alike) for each, alike in zip(queries, cosines[2], strict=True)])
        scores = _SHARPNESS * cosines[..., batch.tails]
        total = batch.log_totals(np.exp(scores[0]))[1]
        scores[0] -= total[:, None]
        named = [self._named(batch, direction) for direction in (0, 1)]
        values = total, np.log1p(votes.sum(1)), *scores, np.log1p(votes[:, batch.tails]), *named
        return dict(zip((*self.row_features, *self.pair_features), values, strict=True))

    def propose(self, relations: Ints, heads: Ints) -> Pairs:
        aims = np.stack(list(map(self._meanings.expected, relations.tolist(), heads.tolist())))
        count = min(_PROPOSED, len(self._graph.entities))
        best = np.argpartition(-self._meanings.cosines(aims), count - 1)[:, :count]
        return np.arange(len(heads)).repeat(count), best.ravel()

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        return (Evidence("model", 0.0, self.name),)

    def _votes(self, relation: int, head: int, alike: Floats) -> Floats:
        """[entities] each other head votes for its tails, by how like this one its text is."""
        heads, tails = self._meanings.ends(relation)
        votes = np.exp(_VOTE * alike[heads]) * (heads != head)
        return np.bincount(tails, votes, len(alike)).astype(np.float32)

    def _named(self, batch: RowBatch, direction: int) -> Floats:
        offsets, edges = self._mentions.leaving(direction, batch.heads)
        pairs = owners(offsets), self._mentions.tails[edges]
        return batch.put(batch.zeros(), pairs, 4 * self._mentions.truths[edges])
