"""Platt scaling: a lone model's probability, as a logistic function of its score and the precedents."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn.functional import softplus

from reasoner.fusion.features import FeatureNames, FeatureSet
from reasoner.fusion.members.embedding import EmbeddingMember
from reasoner.fusion.members.precedent import PrecedentMember
from reasoner.fusion.members.structure import StructureMember
from reasoner.fusion.stacking.ceiling import ceiling_of
from reasoner.fusion.stacking.examples import POSITIVE, Examples
from reasoner.gpu.devices import Array
from reasoner.graph import Floats, Graph
from reasoner.models.scaling import Scaling
from reasoner.models.scoring import Aligned
from reasoner.models.training.learner import taking_steps

_ROWS, _PAIRS = ("head_relation_degree", "head_room"), ("log_softmax", "tail_room", "pair_precedent")
# Of Gaussian priors around `Scaling()`, on the logarithms of those weights and then on the bias.
_DEVIATIONS = (0.7, 0.2, 0.7, 0.2, 0.2, 3.0)
_OFFSET_DEVIATION = 1.0


def scaling_features(scorer: Aligned, graph: Graph) -> FeatureSet:
    members = EmbeddingMember("model", scorer), StructureMember(graph), PrecedentMember(graph)
    return FeatureSet(graph, members, FeatureNames(_ROWS, (f"model.{_PAIRS[0]}", *_PAIRS[1:])))


@taking_steps()
def fit_scaling(folds: Sequence[tuple[Examples, float]], facts: int, relations: Sequence[str]) -> Scaling:
    """From examples of `scaling_features`, each with the share of the missing facts that it holds out.

    Weights stay above 0, so a few unlucky facts cannot turn the model's order or a precedent round.
    """
    tensors = [(each.on("cpu"), share) for each, share in folds]
    deviations = torch.tensor([*_DEVIATIONS, *[_OFFSET_DEVIATION] * (2 * len(relations))])

    def settings(steps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        shared, offsets = (steps * deviations).clamp(-10, 10).tensor_split([len(_DEVIATIONS)])
        return shared[:-1].exp(), shared[-1] + Scaling().bias, offsets

    def logits(steps: Tensor, examples: Examples) -> Array:
        weights, bias, offsets = settings(steps)
        by_row, by_pair = weights[: len(_ROWS)], weights[len(_ROWS) :]
        biases = bias + offsets[examples.relations]
        return (biases + examples.rows @ by_row)[:, None] + (by_pair[:, None] * examples.pairs).sum(1)

    def loss(point: Floats) -> tuple[float, Floats]:
        steps = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        # Each fact is met from both of its ends, and is evidence once.
        misfit = torch.stack([_risk(logits(steps, each), each, share) for each, share in tensors]).sum() / 2
        total = (misfit + steps.square().sum() / 2) / facts
        return total.item(), torch.autograd.grad(total, steps)[0].double().numpy()

    with torch.enable_grad():  # SciPy's, since torch's optimisers take seconds to import.
        found = minimize(loss, np.zeros(len(deviations)), jac=True, method="L-BFGS-B", options={"maxfun": 62})
    steps, pooled = torch.tensor(found.x, dtype=torch.float32), Examples.joined([each for each, _ in folds])
    weights, bias, offsets = settings(steps)
    ceiling = ceiling_of(logits(steps, pooled.on("cpu")).numpy(), pooled, max(share for _, share in folds))
    named = dict(zip((*_ROWS, *_PAIRS), weights.tolist(), strict=True))
    own = dict(zip(relations, offsets.view(-1, 2).tolist(), strict=True))
    return Scaling(**named, bias=float(bias), ceiling=ceiling, facts=facts, folds=len(folds), offsets=own)


def _risk(logits: Tensor, examples: Examples, share: float) -> Array:
    """`share` × the log loss if every pair had its label, by the estimator of Kiryo et al. 2017.

    The fusion's likelihood will not do for so plain a model. It caps the cost of a sure mistake, so the fit
    would gain by being sure of a whole relation that is mostly wrong.
    """
    if_false, if_true = examples.weights * softplus(logits), examples.weights * softplus(-logits)
    known_false = if_false.sum(1) @ examples.rejected.float()
    false_pairs = share * (if_false.sum() - known_false) - if_false[:, :POSITIVE].sum()
    return if_true[:, :POSITIVE].sum() + known_false + false_pairs.clamp(min=0)
