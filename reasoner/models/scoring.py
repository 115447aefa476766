"""Scores for all tails, from any model, in the numbering of the graph that is being asked."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from threading import Lock
from typing import Protocol, cast, runtime_checkable

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.evaluation.ranks import Table
from reasoner.gpu.devices import HOST, Array, namespace, on
from reasoner.gpu.operations import columns_of
from reasoner.graph import Graph, Ints, Vocabulary
from reasoner.logic.atoms import Evidence, Step
from reasoner.models.computation import ONE_HOP, Computation, Node, walk
from reasoner.models.scorers.base import EmbeddingModel, Region
from reasoner.models.tables import Keeping, table_of


class Scorer(Protocol):
    """A model with the identifiers behind its numbers."""

    entities: Sequence[str]
    relations: Sequence[str]

    def scores(self, heads: Ints, relations: Ints) -> Array:
        """[queries, entities] for directed relations. A higher score is a likelier tail."""


@runtime_checkable
class FollowsPaths(Protocol):
    """A scorer that was made for one graph, and scores a fact by the paths between its ends."""

    def paths(self, relation: int, head: int, tail: int) -> list[tuple[Step, ...]]: ...


class EmbeddingScorer:
    """One of our own models, whose weights no longer change. Scores are on its device."""

    def __init__(
        self,
        model: EmbeddingModel,
        entities: Sequence[str],
        relations: Sequence[str],
        keeping: Keeping | None = None,
    ):
        self.model, self.entities, self.relations, self._keeping = model, entities, relations, keeping
        self._making = Lock()
        self._whole: Region = ()

    def scores(self, heads: Ints, relations: Ints, tails: Ints | None = None) -> Array:
        """Of all tails, or only of some."""
        return self.natively([ONE_HOP], heads[None], relations[None], tails)

    def natively(
        self, disjuncts: Sequence[Node], anchors: Ints, relations: Ints, tails: Ints | None = None
    ) -> Array:
        """[queries, entities] by the model's own operators, from [anchors, queries] and [hops, queries]."""
        model, hops = self.model, list(on(self.model.device, relations))
        starts = [model.embed(each) for each in on(model.device, anchors)]
        return reduce(
            model.xp.maximum, (self._score(walk(each, model, starts, hops), tails) for each in disjuncts)
        )

    def both_ways(self, heads: Ints, relations: Ints, tails: Ints | None = None) -> Array:
        """[2 × queries, entities] `scores`, and then those of the same facts from their other end.

        It needs a reversible model, and reads the entities' table once for both.
        """
        model, steps = self.model, on(self.model.device, relations)
        ends = model.embed(on(model.device, heads))
        parts = zip(model.project(ends, steps), model.project_back(ends, steps ^ 1), strict=True)
        return self._score(tuple(map(model.xp.concat, parts)), tails)

    def _score(self, query: Region, tails: Ints | None) -> Array:
        table = self._table() if tails is None else table_of(self.model, tails, self._keeping)
        with np.errstate(all="ignore"):  # What is not finite is reported by `Aligned`.
            scores = self.model.distances(query, table)
        scores *= -1
        scores += self.model.recipe.margin
        return scores[:, : len(self.entities if tails is None else tails)]

    def _table(self) -> Region:
        with self._making:
            self._whole = self._whole or table_of(self.model, np.arange(len(self.entities)), self._keeping)
        return self._whole


class Aligned:
    """A scorer matched to a graph by identifier. What it has never seen scores −∞."""

    def __init__(self, scorer: Scorer, graph: Graph):
        self.scorer = scorer
        self._entities = _numbers(scorer.entities, graph.entities)
        forwards = 2 * _numbers(scorer.relations, graph.relations)
        self._relations = np.stack([forwards, forwards + 1], 1).ravel()
        self._in_step = np.array_equal(self._entities, np.arange(len(scorer.entities)))
        self.unknown_entities = np.flatnonzero(self._entities < 0)
        self.unknown_relations = np.flatnonzero(self._relations < 0)
        self.device = scorer.model.device if isinstance(scorer, EmbeddingScorer) else HOST
        self.reversible = isinstance(scorer, EmbeddingScorer) and scorer.model.reversible

    def unseen(self, graph: Graph) -> tuple[int, int]:
        """How many of the entities, and of the relations, in the graph's facts the model lacks."""
        facts, used = graph.facts, np.zeros(len(self._entities), np.bool_)
        used[facts.head] = used[facts.tail] = True
        sizes = np.bincount(facts.relation, minlength=len(graph.relations))
        lacking = used[self.unknown_entities], sizes[self.unknown_relations[::2] // 2] > 0
        return int(lacking[0].sum()), int(lacking[1].sum())

    def scores(
        self, relations: Ints, heads: Ints, tails: Ints | None = None, *, both_ways: bool = False
    ) -> Array:
        """[queries, entities] on the model's device. With `both_ways`, the rows from the other end follow.

        One of our own models can score only some `tails`.
        """
        score = cast(EmbeddingScorer, self.scorer).both_ways if both_ways else self.scorer.scores
        return self._aligned(score, relations, heads, tails)

    def natively(self, queries: Sequence[Computation]) -> Table:
        """[queries, entities] by one of our models' own operators, for queries with the same disjuncts."""
        anchors = np.array([each.anchors for each in queries]).T
        relations = np.array([each.relations for each in queries]).T
        score = partial(cast(EmbeddingScorer, self.scorer).natively, queries[0].disjuncts)
        return cast(Table, self._aligned(score, relations, anchors))

    def dense(self, relation: int, heads: Ints) -> Table:
        """The raw scores of one relation, for ranking links."""
        return cast(Table, self.scores(np.full(len(heads), relation), heads))

    def evidence(self, name: str, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        """The model by its name, once for each path that carried the prediction if it can tell those."""
        paths = self.scorer.paths(relation, head, tail) if isinstance(self.scorer, FollowsPaths) else []
        return tuple(Evidence("model", truth, name, path=path) for path in paths or [()])

    def _aligned(
        self, score: Callable[..., Array], relations: Ints, heads: Ints, tails: Ints | None = None
    ) -> Array:
        """The last axis of `relations` and of `heads` runs over the queries."""
        sources, steps = self._entities[heads], self._relations[relations]
        targets = self._entities if tails is None else self._entities[tails]
        scores = score(sources.clip(0), steps.clip(0), *([] if tails is None else [targets.clip(0)]))
        if len(scores) and not namespace(scores).isfinite(scores).all():
            raise ReasonerError("the model gives scores that are NaN or infinite, as when training diverges")
        if not self._in_step:
            scores = scores if tails is not None else columns_of(scores, targets.clip(0))
            scores[:, np.flatnonzero(targets < 0)] = -np.inf
        if (unknown := (np.vstack([sources, steps]) < 0).any(0)).any():
            scores[np.flatnonzero(np.resize(unknown, len(scores)))] = -np.inf
        return scores


def _numbers(known: Sequence[str], names: Vocabulary) -> Ints:
    """The place of each name among those that a model knows, or -1. Mostly they are the same list."""
    if len(known) <= len(names) and tuple(known) == tuple(names.ids[: len(known)]):
        return np.append(np.arange(len(known)), np.full(len(names) - len(known), -1))
    return Vocabulary(names.kind, known).indices(names)
