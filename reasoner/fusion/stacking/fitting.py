"""Fitting the network by positive-unlabelled learning (Elkan and Noto 2008).

Held-out facts are the positives, and rejected ones the negatives. Any other pair may be false, or true and
missing. `share` is the label frequency: the chance that a true fact which is not stored is held out.
"""

import math
import time

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from reasoner.errors import ReasonerError
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.stacking.examples import POSITIVE, Examples
from reasoner.fusion.stacking.network import Network
from reasoner.progress import OnProgress, Progress, silent

_RATE = 0.02
_BATCH = 512
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 30, 150, 3000
# Gaussian priors, as 1 / (2σ²). They weigh against a sum over facts, so few facts give a plain model.
_OWN, _SHARED = 20.0, 3.0


def fit(
    examples: Examples, features: FeatureSet, share: float, deadline: float, progress: OnProgress = silent
) -> Network:
    steps = min(_MOST_STEPS, max(_FEWEST_STEPS, _EPOCHS * len(examples) // _BATCH))
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.manual_seed(0)
        facts = max(1.0, float(examples.weights[:, :POSITIVE].sum()))
        network = _initial(examples, features, facts / float(examples.weights.sum()) / share)
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        # Heavy examples are drawn more often and weigh less each time, which steadies the gradient.
        importance = (examples.weights[:, :POSITIVE].sum(1) + examples.rejected + 0.3).sqrt()
        draws = torch.multinomial(importance, steps * _BATCH, replacement=True).view(steps, _BATCH)
        started = time.monotonic()
        for step, batch in enumerate(draws):
            spent = (time.monotonic() - started) / max(1e-9, deadline - started)
            if (done := max(step / steps, min(step / _FEWEST_STEPS, spent))) >= 1:
                break
            optimiser.param_groups[0]["lr"] = _RATE * (1 - done)
            some = examples[batch]
            misfits = _annealed_losses(logits_of(network, some), some, share, done)
            total = (misfits / importance[batch]).mean() * importance.sum()
            optimiser.zero_grad()
            ((total + _prior(network)) / facts).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
            optimiser.step()
            progress(Progress("Fusing", 0.8 + 0.2 * done))
    if not all(each.isfinite().all() for each in network.state_dict().values()):
        raise ReasonerError("the fit gave weights that are not finite")
    return network.requires_grad_(False)


def does_without(
    examples: Examples, features: FeatureSet, fewer: FeatureSet, share: float, deadline: float
) -> bool:
    """Whether a network fitted on fewer features makes a fifth of the examples likelier, unseen."""
    order, halfway = torch.arange(len(examples)), (time.monotonic() + deadline) / 2
    train, valid = order.tensor_split([len(order) * 4 // 5])

    def loss(tried: FeatureSet, until: float) -> float:
        narrowed = examples.narrowed(features.names, tried.names)
        network, unseen = fit(narrowed[train], tried, share, until), narrowed[valid]
        return float(losses(logits_of(network, unseen), unseen, share).sum())

    return loss(fewer, halfway) < loss(features, deadline)


def logits_of(network: Network, examples: Examples) -> Tensor:
    logits: Tensor = network(examples.relations, examples.rows, examples.pairs)
    return logits


def losses(logits: Tensor, examples: Examples, share: float) -> Tensor:
    """[examples] −log likelihood, where a pair is held out with probability share × σ(logit)."""
    positive, unlabelled = logits[:, :POSITIVE], logits[:, POSITIVE:]
    missing = logsigmoid(unlabelled) + (math.log1p(-share) if share < 1 else -1e4)
    missing = missing.masked_fill(examples.rejected[:, None], -1e4)
    likelihoods = torch.cat([logsigmoid(positive), logsigmoid(-unlabelled).logaddexp(missing)], 1)
    return -(examples.weights * likelihoods).sum(1)


def _annealed_losses(logits: Tensor, examples: Examples, share: float, done: float) -> Tensor:
    """From the plain log loss of being held out to `losses`, over the first half of a fit.

    Under `losses` a pair that is sure and unlabelled has no gradient, so wrong pairs that start out sure stay
    so. The two agree where probabilities are low.
    """
    odds = share ** max(0.0, 1 - 2 * done)
    return losses(logits + math.log(odds) * ~examples.rejected[:, None], examples, share / odds)


def _initial(examples: Examples, features: FeatureSet, prevalence: float) -> Network:
    """A network that ranks by the mean of the scores that give a warm start, and by the factors."""
    network = Network(len(features.names.rows), len(features.names.pairs), 2 * len(features.graph.relations))
    pairs = examples.pairs[:, :, POSITIVE:]
    warm = torch.tensor(
        [at for at, member in features.scores.items() if member.warm_start], dtype=torch.int64
    )
    network.row_scale[:] = torch.stack([examples.rows.mean(0), examples.rows.std(0, correction=0) + 0.3])
    network.cell_scale[:] = torch.stack([pairs.mean((0, 2)), pairs.std((0, 2), correction=0) + 0.3])
    network.row_output.bias.data[0] = math.log(prevalence)
    network.row_output.bias.data[1 + warm] = 0.7 * network.cell_scale[1, warm] / len(warm)
    for name in (name for member in features.members for name in member.log_factors):
        if name in features.names.rows:
            at = features.names.rows.index(name)
            network.row_direct.weight.data[0, at] = network.row_scale[1, at]
        elif name in features.names.pairs:
            at = features.names.pairs.index(name)
            network.row_output.bias.data[1 + at] = network.cell_scale[1, at]
    return network


def _prior(network: Network) -> Tensor:
    shared = (
        network.row_layer.weight,
        network.row_output.weight,
        network.cell_layer.weight,
        network.cell_output,
    )
    return _OWN * network.own.square().sum() + _SHARED * sum(each.square().sum() for each in shared)
