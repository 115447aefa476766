"""Platt scaling: a lone model's probability, as a logistic function of its score and the precedents."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from reasoner.fusion.features import FeatureNames, FeatureSet
from reasoner.fusion.members.base import LOWEST
from reasoner.fusion.members.embedding import EmbeddingMember
from reasoner.fusion.members.precedent import PrecedentMember
from reasoner.fusion.members.structure import StructureMember
from reasoner.fusion.precedents import precedents_of
from reasoner.fusion.stacking.ceiling import ceiling_of, held_under
from reasoner.fusion.stacking.examples import POSITIVE, Examples
from reasoner.graph import Graph, Ints, inverse
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import CEILING, Atoms, Evidence
from reasoner.models.scaling import Scaling
from reasoner.models.scoring import Aligned

_ROWS, _PAIRS = ("head_relation_degree", "head_room"), ("log_softmax", "tail_room", "pair_precedent")
# Of Gaussian priors around `Scaling()`, on the logarithms of those weights and then on the bias.
_DEVIATIONS = (0.7, 0.2, 0.7, 0.2, 0.2, 3.0)
_OFFSET_DEVIATION = 1.0


def scaling_features(scorer: Aligned, graph: Graph) -> FeatureSet:
    members = EmbeddingMember("model", scorer), StructureMember(graph), PrecedentMember(graph)
    return FeatureSet(graph, members, FeatureNames(_ROWS, (f"model.{_PAIRS[0]}", *_PAIRS[1:])))


def fit_scaling(folds: Sequence[tuple[Examples, float]], facts: int, relations: Sequence[str]) -> Scaling:
    """From examples of `scaling_features`, each with the share of the missing facts that it holds out.

    Weights stay above 0, so a few unlucky facts cannot turn the model's order or a precedent round.
    """
    deviations = torch.tensor([*_DEVIATIONS, *[_OFFSET_DEVIATION] * (2 * len(relations))])
    steps = torch.zeros_like(deviations, requires_grad=True)
    optimiser = torch.optim.LBFGS([steps], max_iter=50, line_search_fn="strong_wolfe")

    def settings() -> tuple[Tensor, Tensor, Tensor]:
        shared, offsets = (steps * deviations).clamp(-10, 10).tensor_split([len(_DEVIATIONS)])
        return shared[:-1].exp(), shared[-1] + Scaling().bias, offsets

    def logits(examples: Examples) -> Tensor:
        weights, bias, offsets = settings()
        by_row, by_pair = weights[: len(_ROWS)], weights[len(_ROWS) :]
        biases = bias + offsets[examples.relations]
        return (biases + examples.rows @ by_row)[:, None] + by_pair @ examples.pairs

    def loss() -> Tensor:
        optimiser.zero_grad()
        # Each fact is met from both of its ends, and is evidence once.
        misfit = torch.stack([_risk(logits(each), each, share) for each, share in folds]).sum() / 2
        total = (misfit + steps.square().sum() / 2) / facts
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)
    steps.requires_grad_(False)
    (weights, bias, offsets), pooled = settings(), Examples.joined([each for each, _ in folds])
    ceiling = ceiling_of(logits(pooled), pooled, max(share for _, share in folds))
    named = dict(zip((*_ROWS, *_PAIRS), weights.tolist(), strict=True))
    own = dict(zip(relations, offsets.view(-1, 2).tolist(), strict=True))
    return Scaling(**named, bias=float(bias), ceiling=ceiling, facts=facts, folds=len(folds), offsets=own)


def _risk(logits: Tensor, examples: Examples, share: float) -> Tensor:
    """`share` × the log loss if every pair had its label, by the estimator of Kiryo et al. 2017.

    The fusion's likelihood will not do for so plain a model. It caps the cost of a sure mistake, so the fit
    would gain by being sure of a whole relation that is mostly wrong.
    """
    if_false, if_true = examples.weights * softplus(logits), examples.weights * softplus(-logits)
    known_false = if_false.sum(1) @ examples.rejected.float()
    false_pairs = share * (if_false.sum() - known_false) - if_false[:, :POSITIVE].sum()
    return if_true[:, :POSITIVE].sum() + known_false + false_pairs.clamp(min=0)


class Scaled:
    """An `Estimator`: the fast path of that formula over `scaling_features`, on the model's device."""

    beam_width = Atoms.beam_width

    def __init__(self, name: str, scorer: Aligned, graph: Graph, scaling: Scaling, epsilon: float = 0):
        self._name, self._scorer, self._graph = name, scorer, graph.asserted()
        self._scaling, self._epsilon = scaling, epsilon
        self.negation_scale, self.device = scaling.negation_scale, scorer.device
        self._biases = scaling.bias + np.ravel([scaling.offsets.get(r, (0, 0)) for r in graph.relations.ids])

    def estimate(self, relations: Ints, heads: Ints) -> Tensor:
        scaling, facts, precedents = self._scaling, self._graph.adjacency, precedents_of(self._graph)
        scores, (offsets, edges) = self._scorer.scores(relations, heads), facts.leaving(relations, heads)
        peaks = scores.amax(1, keepdim=True)
        logits = scores.sub_(peaks.nan_to_num(neginf=0)).clamp_(min=LOWEST)
        shares = logits.exp()
        shares[owners(offsets), facts.tails[edges]] = 0
        logits.sub_(shares.sum(1, keepdim=True).clamp_(min=np.exp(LOWEST)).log_()).mul_(scaling.log_softmax)
        by_row = self._biases[relations] + scaling.head_relation_degree * np.log1p(np.diff(offsets))
        for row, (relation, head) in enumerate(zip(relations.tolist(), heads.tolist(), strict=True)):
            by_row[row] += scaling.head_room * precedents.room(relation)[head]
        distinct, places = np.unique(relations, return_inverse=True)
        by_tail = logits.new_tensor(np.stack([precedents.room(inverse(each)) for each in distinct.tolist()]))
        logits.add_(by_tail[places] if len(distinct) > 1 else by_tail, alpha=scaling.tail_room)
        rows, tails, values = precedents.pairs(relations, heads)
        logits[rows, tails] += logits.new_tensor(scaling.pair_precedent * values)
        logits.add_(logits.new_tensor(by_row)[:, None]).clamp_(min=2 * LOWEST)  # Below, numbers turn slow.
        truths = held_under(logits.sigmoid_(), scaling.ceiling).clamp_(max=CEILING).mul_(peaks.isfinite())
        truths[:, self._scorer.unknown_entities] = 0
        return truths.masked_fill_(truths < self._epsilon, 0) if self._epsilon else truths

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        return (Evidence("model", truth, model=self._name),)
