"""Fitting the network by positive-unlabelled learning (Elkan and Noto 2008).

Held-out facts are the positives, and rejected ones the negatives. Any other pair may be false, or true and
missing. `share` is the label frequency: the chance that a true fact which is not stored is held out.
"""

import math

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import logsigmoid, softplus

from reasoner.errors import ReasonerError
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.stacking.examples import POSITIVE, Examples
from reasoner.fusion.stacking.network import Network
from reasoner.gpu.devices import Array
from reasoner.gpu.kernels.adam import Update
from reasoner.models.training.learner import taking_steps
from reasoner.progress import OnProgress, Progress, silent
from reasoner.runtime import clock

_RATE, _STEEPEST = 0.03, 5
_BATCH, _SAMPLE = 512, 2048
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 30, 150, 2000
# Gaussian priors, as 1 / (2σ²). They weigh against a sum over facts, so few facts give a plain model.
_OWN_BIAS, _OWN, _SHARED = 5.0, 40.0, 15.0
_RANKING = 2.0  # The weight of the order within a row, beside the likelihood's 1.


@taking_steps()
def fit(
    examples: Examples,
    features: FeatureSet,
    share: float,
    deadline: float,
    progress: OnProgress = silent,
    *,
    steps: int | None = None,
) -> Network:
    steps = steps or steps_for(examples)
    facts = max(1.0, float(examples.weights[:, :POSITIVE].sum()))
    network = _initial(examples, features, share)
    learning, tensors = network.on("cpu"), examples.on("cpu")
    moving = [each.requires_grad_() for name, each in learning.weights.items() if not name.endswith("scale")]
    moments = [each.new_zeros(2, *each.shape) for each in moving]
    # Heavy examples are drawn more often and weigh less each time, which steadies the gradient.
    importance = np.sqrt(examples.weights[:, :POSITIVE].sum(1) + examples.rejected + 0.3, dtype=np.float64)
    chances = importance / importance.sum()
    draws = np.random.default_rng(0).choice(len(examples), (steps, _BATCH), p=chances)
    started = clock.now()
    with torch.enable_grad():
        for step, batch in enumerate(draws):
            spent = (clock.now() - started) / max(1e-9, deadline - started)
            if (done := max(step / steps, min(step / _FEWEST_STEPS, spent))) >= 1:
                break
            some = tensors[torch.from_numpy(batch)]
            logits = logits_of(learning, some)
            misfits = _annealed_losses(logits, some, share, done) + _RANKING * _misrankings(logits, some)
            total = (misfits / torch.from_numpy(chances[batch])).mean()
            gradients = torch.autograd.grad((total + _prior(learning)) / facts, moving)
            norm = float(torch.stack([each.norm() for each in gradients]).norm())
            update = Update.adam(_RATE * (1 - done), step + 1)
            for weights, gradient, own in zip(moving, gradients, moments, strict=True):
                update.apply(weights.data, gradient * (_STEEPEST / max(_STEEPEST, norm)), *own)
            progress(Progress("Fusing", 0.8 + 0.2 * done))
    if not all(np.isfinite(each).all() for each in network.weights.values()):
        raise ReasonerError("the fit gave weights that are not finite")
    return network


def steps_for(examples: Examples) -> int:
    return min(_MOST_STEPS, max(_FEWEST_STEPS, _EPOCHS * len(examples) // _BATCH))


def logits_of(network: Network, examples: Examples) -> Array:
    return network(examples.relations, examples.rows, examples.pairs)


def losses(logits: Tensor, examples: Examples, share: float) -> Array:
    """[examples] −log likelihood, where a pair is held out with probability share × σ(logit)."""
    positive, unlabelled = logits[:, :POSITIVE], logits[:, POSITIVE:]
    missing = logsigmoid(unlabelled) + (math.log1p(-share) if share < 1 else -1e4)
    missing = missing.masked_fill(examples.rejected[:, None], -1e4)
    likelihoods = torch.cat([logsigmoid(positive), logsigmoid(-unlabelled).logaddexp(missing)], 1)
    return -(examples.weights * likelihoods).sum(1)


def _annealed_losses(logits: Tensor, examples: Examples, share: float, done: float) -> Array:
    """From the plain log loss of being held out to `losses`, over the first half of a fit.

    Under `losses` a pair that is sure and unlabelled has no gradient, so wrong pairs that start out sure stay
    so. The two agree where probabilities are low.
    """
    odds = share ** max(0.0, 1 - 2 * done)
    return losses(logits + math.log(odds) * ~examples.rejected[:, None], examples, share / odds)


def _misrankings(logits: Tensor, examples: Examples) -> Array:
    """[examples] the cross-entropy of each held-out fact among its row's unlabelled pairs.

    It is the likelihood given that the row lacks a fact, and so has the same optimum.
    """
    weights, logs = examples.weights, logsigmoid(logits)
    rivals = (logs[:, POSITIVE:] + weights[:, POSITIVE:].clamp(min=1e-20).log()).logsumexp(1, keepdim=True)
    return (weights[:, :POSITIVE] * softplus(rivals - logs[:, :POSITIVE])).sum(1)


def _initial(examples: Examples, features: FeatureSet, share: float) -> Network:
    """A network that ranks by the mean of the scores that give a warm start, and by the factors.

    Its bias is such that it expects as many held-out facts as there are.
    """
    names = features.names
    network = Network.seeded(len(names.rows), len(names.pairs), 2 * len(features.graph.relations))
    weights, pairs = network.weights, examples.pairs[:, :, POSITIVE:]
    weights["row_scale"][:] = examples.rows.mean(0), examples.rows.std(0) + 0.3
    weights["cell_scale"][:] = pairs.mean((0, 2), np.float64), pairs.std((0, 2), np.float64) + 0.3
    biases, deviations = weights["row_output.bias"], weights["cell_scale"][1]
    warm = np.array([at for at, member in features.scores.items() if member.warm_start], np.int64)
    biases[1 + warm] = 0.7 * deviations[warm] / max(1, len(warm))
    for name in (name for member in features.members for name in member.log_factors):
        if name in names.rows:
            at = names.rows.index(name)
            weights["row_direct.weight"][0, at] = weights["row_scale"][1, at]
        elif name in names.pairs:
            at = names.pairs.index(name)
            biases[1 + at] = deviations[at]
    some = examples[:: 1 + len(examples) // _SAMPLE]
    logits, facts = logits_of(network, some), max(1.0, some.weights[:, :POSITIVE].sum())
    biases[0] = minimize_scalar(
        lambda bias: (
            np.log(share * (some.weights * expit(logits + bias, dtype=np.float64)).sum() / facts) ** 2
        ),
        bounds=(-100, 30),
    ).x
    return network


def _prior(network: Network) -> Array:
    shared = "row_layer.weight", "row_output.weight", "cell_layer.weight", "cell_output"
    own, others = (
        network.weights["own"].square(),
        sum(network.weights[name].square().sum() for name in shared),
    )
    return _OWN_BIAS * own[:, 0].sum() + _OWN * own[:, 1:].sum() + _SHARED * others
