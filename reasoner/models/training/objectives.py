"""What each example loses, from its distances to its own tail and to the negatives.

A number of an example is [examples, 1]. Slopes are worked out along with values, since some are thinned.
"""

from collections.abc import Callable
from typing import Any

import torch

from reasoner.gpu.devices import Array
from reasoner.models.recipe import Recipe

_NEGLIGIBLE = -30.0  # Lower scores change nothing, and would make slow denormal numbers.
_EXCLUDED = -1e4
_KEPT = 24  # On average, no more negatives than this pass a gradient back to a query.


def losses(
    recipe: Recipe, own: Array, others: Array, offsets: Array, excluded: Array, dither: Array, *, true: bool
) -> Array:
    """Of tails that are true, or else known to be false. `excluded` is 1 or 0."""
    offsets = offsets + _EXCLUDED * excluded
    if recipe.loss == "softmax":  # It sets no level for scores, so the log-odds are against the negatives.
        scores = offsets - others
        shares, log_total = _softmax(scores.detach())
        right = -own - _with_slopes(log_total, shares, scores)
    else:
        right = recipe.margin - own
    values, slopes = _softplus((signed := -right if true else right).detach())
    if recipe.loss == "softmax" or not true:
        return _with_slopes(values, slopes, signed)
    wrong = recipe.margin - others
    shares = _softmax(offsets + recipe.adversarial * wrong.detach())[0] * (1 - excluded)
    return _with_slopes(values, slopes, signed) + _against(wrong, shares, dither)


def _against(wrong: Array, shares: Array, dither: Array) -> Array:
    """Σ share × softplus(score) over each query's negatives, where the shares count as constants.

    A few negatives carry nearly all of the gradient. The weak ones are rounded at random to 0 or to
    a floor, which keeps its expectation, and lets the backward kernels skip most pairs.
    """
    values, slopes = (shares * each for each in _softplus(wrong.detach()))
    floor = (slopes.sum(-1, keepdim=True) / _KEPT).clip(1e-9)
    thinned = slopes.maximum(floor).where(floor * dither < slopes, 0)
    return _with_slopes(values.sum(-1, keepdim=True), thinned, wrong)


def _softmax(scores: Array) -> tuple[Array, Array]:
    """And the logarithm of its denominator."""
    peaks = scores.amax(-1, keepdim=True)
    shares = (scores - peaks).clip(_NEGLIGIBLE).exp()
    totals = shares.sum(-1, keepdim=True)
    return shares * totals.reciprocal(), peaks + totals.log()


def _softplus(scores: Array) -> tuple[Array, Array]:
    """And its slope, the sigmoid."""
    small = (-scores.abs()).clip(_NEGLIGIBLE).exp()
    return scores.relu() + (1 + small).log(), small.where(scores < 0, 1) * (1 + small).reciprocal()


def _with_slopes(values: Array, slopes: Array, scores: Array) -> Array:
    """Each example's value, as a function of its scores with these slopes."""
    if isinstance(values, torch.Tensor):
        return _apply_slopes(values, slopes, scores)
    return values.with_slopes(slopes, scores)


class _WithSlopes(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Array, slopes: Array, scores: Array) -> Array:
        ctx.save_for_backward(slopes)
        return values.clone()

    @staticmethod
    def backward(ctx: Any, seeds: Array) -> tuple[None, None, Array]:
        return None, None, ctx.saved_tensors[0] * seeds


_apply_slopes: Callable[[Array, Array, Array], Array] = _WithSlopes.apply
