"""Folding in: a short fit of some rows of a model's tables, with all else frozen."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

import numba
import numpy as np
import torch
from torch import Tensor

from reasoner.gpu.kernels.adam import Update
from reasoner.graph import Graph, Ints, Mask
from reasoner.graph.graph import rejected_facts
from reasoner.models.recipe import Recipe
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.training.batches import Batch, Batches
from reasoner.models.training.learner import loss_of
from reasoner.models.updating.growth import tables
from reasoner.models.updating.rows import Rows
from reasoner.progress import OnProgress, Progress

_BATCH, _MOST_NEGATIVES = 512, 512
_OWN_SHARE = 0.5
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 4, 60, 2_000
_SHORT = 500  # Steps.
# How far a number can move over a fit, in its table's standard deviations.
_NEW_REACH, _OLD_REACH = 4.0, 1.5


def fold_in(
    model: EmbeddingModel, facts: Graph, free: Rows, new: Rows, seed: int, task: str, progress: OnProgress
) -> None:
    """Fit the free rows, in place, by the model's own loss. The new ones among them may move further."""
    batches = FocusedBatches(facts, model.recipe, seed, free)
    if not batches.own_edges:
        return
    steps = min(
        _MOST_STEPS, max(_FEWEST_STEPS, round(_EPOCHS * batches.own_edges / _OWN_SHARE / batches.size))
    )
    model.requires_grad_(False)
    moving = [*_free_tables(model, free, new)]
    with _one_thread() if steps <= _SHORT else nullcontext():
        for step in range(steps):
            loss_of(model, batches.draw(step)).backward()
            for table in moving:
                table.move(step, steps)
            progress(Progress(task, (step + 1) / steps))
    model.requires_grad_(True)


@contextmanager
def _one_thread() -> Iterator[None]:
    """A short fit gains little from more, which all wait whenever another program takes a core."""
    torch_threads, numba_threads = torch.get_num_threads(), numba.get_num_threads()
    torch.set_num_threads(1)
    numba.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(torch_threads)
        numba.set_num_threads(numba_threads)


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
        self._excess = np.log(presence / usual).astype(np.float32)
        self._draw_by(np.where(own, chances, chances / self._stands_for), presence)

    def draw(self, step: int) -> Batch:
        batch = super().draw(step)
        own = self._free.touch(batch.anchors[0], batch.relations[0] // 2, batch.tails)
        weights = batch.weights * np.where(own, 1, self._stands_for).astype(np.float32)
        if self._recipe.loss == "softmax":  # Its offsets allow for each negative's chance already.
            return replace(batch, weights=weights)
        return replace(batch, weights=weights, offsets=batch.offsets - self._excess[batch.negatives])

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
    def of(cls, weights: Tensor, free: Mask, new: Mask) -> "_FreeTable":
        rows, device = np.flatnonzero(free), weights.device
        spread = weights[torch.from_numpy(~new if not new.all() else new)].std(correction=0)
        reach = spread * weights.new_tensor(np.where(new[rows], _NEW_REACH, _OLD_REACH))[:, None]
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


def _free_tables(model: EmbeddingModel, free: Rows, new: Rows) -> Iterator[_FreeTable]:
    for table in tables(model).values():
        masks = [each.entities if table.sparse else each.relations.repeat(2) for each in (free, new)]
        if masks[0].any():
            yield _FreeTable.of(table.weight, *masks)
