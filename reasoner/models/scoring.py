"""Scores for all tails, from any model, in the numbering of the graph that is being asked."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from typing import Protocol, cast

import numpy as np
import torch
from torch import Tensor

from reasoner.errors import ReasonerError
from reasoner.evaluation.ranks import Table
from reasoner.gpu import devices
from reasoner.graph import Graph, Ints, Vocabulary
from reasoner.models.computation import ONE_HOP, Computation, Node, walk
from reasoner.models.scorers.base import Distances, EmbeddingModel


class Scorer(Protocol):
    """A model with the identifiers behind its numbers."""

    entities: Sequence[str]
    relations: Sequence[str]

    def scores(self, heads: Tensor, relations: Tensor) -> Tensor:
        """[queries, entities] for directed relations. A higher score is a likelier tail."""


class EmbeddingScorer:
    """One of our own models, whose weights no longer change."""

    def __init__(self, model: EmbeddingModel, entities: Sequence[str], relations: Sequence[str]):
        self.model, self.entities, self.relations = model, entities, relations
        self.device = model.node_emb.weight.device

    @torch.no_grad()
    def scores(self, heads: Tensor, relations: Tensor) -> Tensor:
        return self.natively([ONE_HOP], heads[None], relations[None])

    @torch.no_grad()
    def natively(self, disjuncts: Sequence[Node], anchors: Tensor, relations: Tensor) -> Tensor:
        """[queries, entities] by the model's own operators, from [anchors, queries] and [hops, queries]."""
        model, hops = self.model, relations.to(self.device).unbind()
        starts = [model.embed(each) for each in anchors.to(self.device)]
        distances = (self._distances(walk(each, model, starts, hops)) for each in disjuncts)
        return reduce(torch.minimum, distances).neg_().add_(model.recipe.margin)

    @torch.no_grad()
    def both_ways(self, heads: Tensor, relations: Tensor) -> Tensor:
        """[2 × queries, entities] `scores`, and then those of the same facts from their other end.

        It needs a reversible model, and reads the entities' table once for both.
        """
        model, ends, relations = (
            self.model,
            self.model.embed(heads.to(self.device)),
            relations.to(self.device),
        )
        parts = zip(model.project(ends, relations), model.project_back(ends, relations ^ 1), strict=True)
        return self._distances(tuple(map(torch.cat, parts))).neg_().add_(model.recipe.margin)

    @cached_property
    def _distances(self) -> Distances:
        return self.model.distances_to(self.model.embed(torch.arange(len(self.entities), device=self.device)))


class Aligned:
    """A scorer matched to a graph by identifier. What it has never seen scores −∞."""

    def __init__(self, scorer: Scorer, graph: Graph):
        self.scorer = scorer
        self._entities = Vocabulary("entity", scorer.entities).indices(graph.entities)
        forwards = 2 * Vocabulary("relation", scorer.relations).indices(graph.relations)
        self._relations = np.stack([forwards, forwards + 1], 1).ravel()
        self._in_step = np.array_equal(self._entities, np.arange(len(scorer.entities)))
        self.unknown_entities = np.flatnonzero(self._entities < 0)
        self.unknown_relations = np.flatnonzero(self._relations < 0)
        self.device = scorer.device if isinstance(scorer, EmbeddingScorer) else torch.device("cpu")
        self.reversible = isinstance(scorer, EmbeddingScorer) and scorer.model.reversible

    def unseen(self, graph: Graph) -> tuple[int, int]:
        """How many of the entities, and of the relations, in the graph's facts the model lacks."""
        facts = graph.facts
        ends, relations = np.concatenate([facts.head, facts.tail]), facts.relation
        lacking = ends[self._entities[ends] < 0], relations[self._relations[2 * relations] < 0]
        return len(np.unique(lacking[0])), len(np.unique(lacking[1]))

    def scores(self, relations: Ints, heads: Ints, *, both_ways: bool = False) -> Tensor:
        """[queries, entities] on the model's device. With `both_ways`, the rows from the other end follow."""
        score = cast(EmbeddingScorer, self.scorer).both_ways if both_ways else self.scorer.scores
        return self._aligned(score, relations, heads)

    def natively(self, queries: Sequence[Computation]) -> Table:
        """[queries, entities] by one of our models' own operators, for queries with the same disjuncts."""
        anchors = np.array([each.anchors for each in queries]).T
        relations = np.array([each.relations for each in queries]).T
        score = partial(cast(EmbeddingScorer, self.scorer).natively, queries[0].disjuncts)
        return _table(self._aligned(score, relations, anchors))

    def dense(self, relation: int, heads: Ints) -> Table:
        """The raw scores of one relation, for ranking links."""
        return _table(self.scores(np.full(len(heads), relation), heads))

    def _aligned(self, score: Callable[[Tensor, Tensor], Tensor], relations: Ints, heads: Ints) -> Tensor:
        """The last axis of `relations` and of `heads` runs over the queries."""
        sources, steps = self._entities[heads], self._relations[relations]
        scores = score(torch.from_numpy(sources.clip(0)), torch.from_numpy(steps.clip(0)))
        if scores.numel() and not torch.stack(scores.aminmax()).isfinite().all():
            raise ReasonerError("the model gives scores that are NaN or infinite, as when training diverges")
        if not self._in_step:
            scores = scores.index_select(1, torch.from_numpy(self._entities.clip(0)).to(scores.device))
            scores[:, self.unknown_entities] = -torch.inf
        unknown = (np.vstack([sources, steps]) < 0).any(0)
        if unknown.any():
            scores[np.flatnonzero(np.resize(unknown, len(scores)))] = -torch.inf
        return scores


def _table(scores: Tensor) -> Table:
    """In the form that is ranked quickest."""
    return scores.numpy() if devices.is_host(scores.device) else scores
