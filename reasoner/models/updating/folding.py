"""Folding in: a short fit of some rows of a model's tables, with all else frozen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from reasoner.gpu.devices import HOST, on
from reasoner.gpu.kernels.adam import Update
from reasoner.graph import Graph, Ints, Mask
from reasoner.graph.graph import rejected_facts
from reasoner.models.recipe import Recipe
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.training.batches import Batch, Batches
from reasoner.models.training.learner import taking_steps
from reasoner.models.training.loss import Loss
from reasoner.models.updating.rows import Rows
from reasoner.progress import OnProgress, Progress

_BATCH, _MOST_NEGATIVES = 512, 512
_OWN_SHARE = 0.5
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 4, 60, 2_000
# How far a number can move over a fit, in its table's standard deviations.
_NEW_REACH, _OLD_REACH = 4.0, 1.5
_NEW_RELATION_REACH = 8.0  # It starts at random, where a new entity starts among its peers.


def fold_in(
    model: EmbeddingModel,
    device: str,
    facts: Graph,
    free: Rows,
    new: Rows,
    seed: int,
    task: str,
    progress: OnProgress,
) -> None:
    """Fit the free rows, in place, by the model's own loss. The new ones among them may move further."""
    batches = FocusedBatches(facts, model.recipe, seed, free)
    if not batches.own_edges:
        return
    steps = min(
        _MOST_STEPS, max(_FEWEST_STEPS, round(_EPOCHS * batches.own_edges / _OWN_SHARE / batches.size))
    )
    learning = model.on(device)
    moving, loss = dict(_free_tables(learning, free, new)), Loss(learning)
    with taking_steps():
        for step in range(steps):
            loss(batches.draw(step)).backward()
            for table in moving.values():
                table.move(step, steps)
            progress(Progress(task, (step + 1) / steps))
    for name, table in moving.items():
        model.weights[name][:] = on(HOST, table.weights)


class FocusedBatches(Batches):
    """An importance sample of training's batches, which estimates the same gradient for the free rows.

    A share of the facts are their own. The rest stand for all other facts, against which a free entity must
    not become a likely answer. For that, free entities are added to the negatives.
    """

    def __init__(self, graph: Graph, recipe: Recipe, seed: int, free: Rows):
        facts, negatives = (
            graph.asserted().adjacency,
            min(recipe.negatives or _MOST_NEGATIVES, _MOST_NEGATIVES),
        )
        recipe = replace(recipe, batch=min(recipe.batch, _BATCH), negatives=negatives)
        super().__init__(facts, recipe, seed, rejected_facts(graph).adjacency)
        own, chances = free.touch(facts.heads, facts.relations // 2, facts.tails), self._chances()
        self._free, self._free_entities, self.own_edges = free, np.flatnonzero(free.entities), int(own.sum())
        odds = chances[~own].sum() / max(chances[own].sum(), 1e-9)
        self._stands_for = max(1, odds * _OWN_SHARE / (1 - _OWN_SHARE))
        self._added = min(len(self._free_entities), negatives // 2)
        usual, added = self._negatives / facts.entities, self._added / max(1, len(self._free_entities))
        presence = np.where(free.entities, 1 - (1 - usual) * (1 - added), usual)
        self._draw_by(np.where(own, chances, chances / self._stands_for), presence)

    def draw(self, step: int) -> Batch:
        batch = super().draw(step)
        own = self._free.touch(batch.anchors[0], batch.relations[0] // 2, batch.tails)
        weights = batch.weights * np.where(own, 1, self._stands_for).astype(np.float32)
        return replace(batch, weights=weights)

    def _uniform(self, random: np.random.Generator) -> Ints:
        added = random.choice(self._free_entities, self._added, replace=False)
        return np.union1d(super()._uniform(random), added)


@dataclass(frozen=True, eq=False)
class _FreeTable:
    """Adam on some rows. Its rate follows the table's spread, and so suits every scorer and recipe."""

    weights: Tensor
    rows: Tensor
    places: Tensor
    """[all rows] each one's place among `rows`, or -1."""
    reach: Tensor
    """[rows, 1]"""
    moments: Tensor

    @classmethod
    def of(cls, weights: Tensor, free: Mask, new: Mask, new_reach: float) -> "_FreeTable":
        rows, device = np.flatnonzero(free), weights.device
        spread = weights[torch.from_numpy(~new if not new.all() else new)].std(correction=0)
        reach = spread * weights.new_tensor(np.where(new[rows], new_reach, _OLD_REACH))[:, None]
        places = torch.from_numpy(np.where(free, free.cumsum() - 1, -1)).to(device)
        moments = weights.new_zeros(2, len(rows), weights.shape[1])
        return cls(weights.requires_grad_(), torch.from_numpy(rows).to(device), places, reach, moments)

    def move(self, step: int, steps: int) -> None:
        gradient, self.weights.grad = self.weights.grad, None
        assert gradient is not None
        own, moves = torch.zeros_like(self.moments[0]), torch.zeros_like(self.moments[0])
        if gradient.is_sparse:
            places = self.places[gradient._indices()[0]]
            own.index_add_(0, places[places >= 0], gradient._values()[places >= 0])
        else:
            own = gradient[self.rows]
        Update.adam(2 / steps * (1 - step / steps), step + 1).apply(moves, own, *self.moments)
        self.weights.data.index_add_(0, self.rows, moves.mul_(self.reach))


def _free_tables(model: EmbeddingModel, free: Rows, new: Rows) -> Iterator[tuple[str, _FreeTable]]:
    for name in (*model.entity_tables, *model.relation_tables):
        if name in model.entity_tables:
            own, fresh, reach = free.entities, new.entities, _NEW_REACH
        else:
            own, fresh, reach = free.relations.repeat(2), new.relations.repeat(2), _NEW_RELATION_REACH
        if own.any():
            yield name, _FreeTable.of(model.weights[name], own, fresh, reach)
