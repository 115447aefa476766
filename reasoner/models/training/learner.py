"""One step of training: the loss of a batch, and the update."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from reasoner.distributed import process_group
from reasoner.gpu.kernels.adam import Update
from reasoner.models.computation import walk
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.training.batches import Batch, Batches

_NEGLIGIBLE = -30.0  # Lower scores change nothing, and would make slow denormal numbers.
_KEPT = 48  # On average, no more negatives than this pass a gradient back to a query.


class Learner:
    """A model with its optimiser's state."""

    def __init__(self, model: EmbeddingModel, steps: int = 0):
        self.model, self.steps = model, steps
        self._updates, self._group = 0, process_group()
        self.moments = {name: each.new_zeros(2, *each.shape) for name, each in model.named_parameters()}

    def step(self, batch: Batch, rate: float) -> Tensor:
        """Learn from a batch, of which each rank takes a part. The part's loss stays on the device."""
        ranks = self._group.size
        loss = self.loss(batch if ranks == 1 else batch.part(self._group.rank, ranks))
        loss.backward()
        self.steps += 1
        self._updates += 1
        recipe = self.model.recipe
        rule = Update.adam if recipe.optimiser == "adam" else Update.adagrad
        scales = self.model.rate_scales if recipe.decay == "linear" else {}
        for name, parameter in self.model.named_parameters():
            if parameter.grad is not None:
                update = rule(rate * scales.get(name.split(".")[0], 1), self._updates)
                update.apply(parameter.data, self._averaged(parameter.grad), *self.moments[name])
                parameter.grad = None
        return loss.detach()

    def _averaged(self, gradient: Tensor) -> Tensor:
        """The mean over the ranks. Of a table, only the rows that were touched travel."""
        group = self._group
        if group.size == 1:
            return gradient
        if not gradient.is_sparse:
            return group.all_reduce(gradient).div_(group.size)
        rows, values = (
            torch.cat(group.all_gather(each)) for each in (gradient._indices()[0], gradient._values())
        )
        return torch.sparse_coo_tensor(
            rows[None], values.div_(group.size), gradient.shape, check_invariants=False
        )

    def weights(self) -> dict[str, Tensor]:
        """A copy of the model's weights."""
        return {name: each.clone() for name, each in self.model.state_dict().items()}

    def checkpoint(self) -> dict[str, Tensor]:
        """All that `restore` needs to go on from here."""
        moments = {f"moments/{name}": each for name, each in self.moments.items()}
        return {"updates": torch.tensor(self._updates), **self.weights(), **moments}

    def restore(self, checkpoint: Mapping[str, Tensor]) -> None:
        self._updates = int(checkpoint["updates"])
        self.model.load_state_dict({name: checkpoint[name] for name in self.model.state_dict()})
        for name, each in self.moments.items():
            each.copy_(checkpoint[f"moments/{name}"])

    def loss(self, batch: Batch) -> Tensor:
        return loss_of(self.model, batch)


def loss_of(model: EmbeddingModel, batch: Batch) -> Tensor:
    loss = _loss(model, batch, true=True)
    return loss + _loss(model, batch.rejected, true=False) if batch.rejected else loss


def _loss(model: EmbeddingModel, batch: Batch, *, true: bool) -> Tensor:
    """Of tails that are true, or else known to be false."""
    recipe = model.recipe
    groups = (*batch.anchors, batch.tails, batch.negatives)
    entities, relations, weights, offsets, dither = (
        torch.from_numpy(each).to(model.node_emb.weight.device)
        for each in (np.concatenate(groups), batch.relations, batch.weights, batch.offsets, batch.dither)
    )
    parts = (part.split([len(group) for group in groups]) for part in model.embed(entities))
    *anchors, tail, negatives = zip(*parts, strict=True)
    query = walk(batch.form, model, anchors, relations.unbind())
    right = recipe.margin - model.distance(query, tail)
    if recipe.loss == "softmax":  # It sets no level for scores, so the log-odds are against the negatives.
        right = right - recipe.margin - _log_sum_exp(offsets - model.distances_to(negatives)(query))
    if not true:
        return weights @ softplus(right)
    losses = softplus(-right)
    if recipe.loss == "margin":
        wrong = recipe.margin - model.distances_to(negatives)(query)
        losses = losses + _against(wrong, offsets, recipe.adversarial, dither)
    return weights @ losses + model.penalty(anchors[0], relations[0], tail)


def _log_sum_exp(scores: Tensor) -> Tensor:
    """As `scores.logsumexp(1)`, in a third of the passes over the scores."""
    with torch.no_grad():
        peaks = scores.amax(1, keepdim=True)
        shares = (scores - peaks).clamp_(min=_NEGLIGIBLE).exp_()
        totals = shares.sum(1, keepdim=True)
    return _with_slopes((totals.log() + peaks)[:, 0], shares.div_(totals), scores)


def _against(wrong: Tensor, offsets: Tensor, adversarial: float, dither: Tensor) -> Tensor:
    """Σ share × softplus(score) over each query's negatives, where the shares count as constants.

    A few negatives carry nearly all of the gradient. The weak ones are rounded at random to 0 or to
    a floor, which keeps its expectation, and lets the backward kernels skip most pairs.
    """
    with torch.no_grad():
        shares = offsets.add(wrong, alpha=adversarial).softmax(1)
        scores = wrong.clamp(min=_NEGLIGIBLE).masked_fill_(offsets < float(Batches.EXCLUDED) / 2, _NEGLIGIBLE)
        value = torch.linalg.vecdot(shares, softplus(scores))
        slopes = shares.mul_(scores.sigmoid_())
        floor = slopes.sum(1, keepdim=True).div_(_KEPT).clamp_(min=1e-9)
        slopes = slopes.maximum(floor).mul_(slopes > floor * dither)
    return _with_slopes(value, slopes, wrong)


class _WithSlopes(torch.autograd.Function):
    """Gives each row's value, which was worked out from `scores` along with its gradient."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, slopes: Tensor, scores: Tensor) -> Tensor:
        ctx.save_for_backward(slopes)
        return values.clone()

    @staticmethod
    def backward(ctx: Any, seeds: Tensor) -> tuple[None, None, Tensor]:
        return None, None, ctx.saved_tensors[0] * seeds[:, None]


_with_slopes: Callable[[Tensor, Tensor, Tensor], Tensor] = _WithSlopes.apply
