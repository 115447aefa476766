"""From a model's scores to truth values: the SpherE paper's Eq. 11 and 12."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from reasoner.graph import Graph, Ints
from reasoner.logic.atoms import CEILING, Atoms, Evidence
from reasoner.models.scoring import Aligned


@dataclass(frozen=True)
class Normalisation:
    """The defaults are the paper's form, with no threshold."""

    sharpness: float = 1.0
    """Scores are multiplied by this before the softmax: the inverse of a temperature."""
    epsilon: float = 0.0
    """ε: truth values below it are 0."""
    negation_scale: float = 1.0
    """ε_n: `not x` is 1 − min(1, ε_n x)."""


PAPER = Normalisation(epsilon=3e-4)
"""With the paper's ε and ε_n for SpherE on FB15k-237."""


class Softmax:
    """An `Estimator`: the softmax over tails, times the number of stored tails if there are several."""

    beam_width = Atoms.beam_width

    def __init__(self, name: str, scorer: Aligned, graph: Graph, normalisation: Normalisation):
        self.name, self.scorer, self._settings = name, scorer, normalisation
        self._facts = graph.asserted().adjacency
        self.negation_scale, self.device = normalisation.negation_scale, scorer.device

    def estimate(self, relations: Ints, heads: Ints) -> Tensor:
        scores = self.scorer.scores(relations, heads).mul_(self._settings.sharpness)
        stored = torch.from_numpy(self._facts.degrees(relations, heads).astype(np.float32)).to(scores.device)
        shares = scores.sub_(scores.amax(1, keepdim=True).nan_to_num_(neginf=0)).exp_()
        truths = shares.mul_((stored.clamp_(min=1) / shares.sum(1).clamp_(min=1))[:, None]).clamp_(
            max=CEILING
        )
        if self._settings.epsilon:
            truths.masked_fill_(truths < self._settings.epsilon, 0)
        return truths

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        return (Evidence("model", truth, model=self.name),)
