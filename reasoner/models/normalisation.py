"""From a model's scores to truth values: the SpherE paper's Eq. 11 and 12."""

from dataclasses import dataclass

import numpy as np

from reasoner.gpu.devices import Array, namespace, on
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

    def estimate(self, relations: Ints, heads: Ints) -> Array:
        scores = self.scorer.scores(relations, heads)
        xp, stored = namespace(scores), self._facts.degrees(relations, heads).clip(1).astype(np.float32)
        scores -= xp.nan_to_num(xp.amax(scores, 1), neginf=0)[:, None]
        scores *= self._settings.sharpness
        truths = xp.exp(scores, out=scores)
        truths *= (on(self.device, stored) / truths.sum(1).clip(1))[:, None]
        if self._settings.epsilon:
            truths *= truths >= self._settings.epsilon
        return xp.clip(truths, None, CEILING, out=truths)

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        return self.scorer.evidence(self.name, relation, head, tail, truth)
