"""Fitting the network by the likelihood of held-out facts.

`share` is the chance that a true fact which is not stored is among the held-out ones.
"""

import math
import time

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from reasoner.fusion.examples import TRUE, Examples
from reasoner.fusion.network import Network
from reasoner.fusion.signals import Signals
from reasoner.progress import OnProgress, Progress, silent

_RATE = 0.02
_BATCH = 512
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 30, 150, 3000
# Gaussian priors, as 1 / (2σ²). They weigh against a sum over facts, so few facts give a plain model.
_OWN, _SHARED = 20.0, 3.0


def fit(
    examples: Examples, signals: Signals, share: float, deadline: float, progress: OnProgress = silent
) -> Network:
    steps = min(_MOST_STEPS, max(_FEWEST_STEPS, _EPOCHS * len(examples) // _BATCH))
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.manual_seed(0)
        facts = max(1.0, float(examples.weights[:, :TRUE].sum()))
        network = _started(examples, signals, facts / float(examples.weights.sum()) / share)
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        # Heavy examples are drawn more often and weigh less each time, which steadies the gradient.
        heft = (examples.weights[:, :TRUE].sum(1) + 0.3).sqrt()
        draws = torch.multinomial(heft, steps * _BATCH, replacement=True).view(steps, _BATCH)
        started = time.monotonic()
        for step, batch in enumerate(draws):
            spent = (time.monotonic() - started) / max(1e-9, deadline - started)
            if (done := max(step / steps, min(step / _FEWEST_STEPS, spent))) >= 1:
                break
            optimiser.param_groups[0]["lr"] = _RATE * (1 - done)
            total = (losses(network, examples[batch], share) / heft[batch]).mean() * heft.sum()
            optimiser.zero_grad()
            ((total + _prior(network)) / facts).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
            optimiser.step()
            progress(Progress("Fusing", 0.8 + 0.2 * done))
    return network.requires_grad_(False)


def best_models(examples: Examples, signals: Signals, share: float, deadline: float) -> list[str]:
    """All of the models or only the first: whichever gives the likelier fifth of the examples, unseen."""
    names = list(signals.models)
    if len(names) == 1:
        return names
    order, halfway = torch.arange(len(examples)), (time.monotonic() + deadline) / 2
    taught, tried = order.tensor_split([len(order) * 4 // 5])

    def loss(models: list[str], until: float) -> float:
        narrowed = examples.of(*signals.columns(models))
        network = fit(narrowed[taught], signals.only(models), share, until)
        return float(losses(network, narrowed[tried], share).sum())

    return names[:1] if loss(names[:1], halfway) < loss(names, deadline) else names


def losses(network: Network, examples: Examples, share: float) -> Tensor:
    """[examples] −log likelihood, where a cell is held out with probability share × σ(logit)."""
    logits = network(examples.relations, examples.rows, examples.cells)
    true, false = logits[:, :TRUE], logits[:, TRUE:]
    passed_over = logsigmoid(false) + (math.log1p(-share) if share < 1 else -1e4)
    likelihoods = torch.cat([logsigmoid(true), logsigmoid(-false).logaddexp(passed_over)], 1)
    return -(examples.weights * likelihoods).sum(1)


def _started(examples: Examples, signals: Signals, prevalence: float) -> Network:
    """A network that ranks by the mean of the models' log-softmax."""
    network = Network(*signals.sizes, 2 * len(signals.graph.relations))
    cells, models = examples.cells[:, :, TRUE:], len(signals.models)
    network.row_scale[:] = torch.stack([examples.rows.mean(0), examples.rows.std(0, correction=0) + 0.3])
    network.cell_scale[:] = torch.stack([cells.mean((0, 2)), cells.std((0, 2), correction=0) + 0.3])
    network.row_output.bias.data[0] = math.log(prevalence)
    network.row_output.bias.data[1 : 1 + models] = 0.7 * network.cell_scale[1, :models] / models
    return network


def _prior(network: Network) -> Tensor:
    shared = (
        network.row_layer.weight,
        network.row_output.weight,
        network.cell_layer.weight,
        network.cell_output,
    )
    return _OWN * network.own.square().sum() + _SHARED * sum(each.square().sum() for each in shared)
