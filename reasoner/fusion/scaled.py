"""A lone model's probabilities, by the scaling that `platt` fitted."""

import math

import numpy as np

from reasoner.fusion.members.base import LOWEST
from reasoner.fusion.precedents import precedents_of
from reasoner.fusion.stacking.ceiling import held_under
from reasoner.gpu.devices import Array, namespace, on
from reasoner.gpu.operations import sigmoid
from reasoner.graph import Floats, Graph, Ints, inverse
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import CEILING, Atoms, Evidence
from reasoner.models.scaling import Scaling
from reasoner.models.scoring import Aligned


class Scaled:
    """An `Estimator`: the fast path of the formula over `scaling_features`, on the model's device."""

    beam_width = Atoms.beam_width

    def __init__(self, name: str, scorer: Aligned, graph: Graph, scaling: Scaling, epsilon: float = 0):
        self._name, self._scorer, self._graph = name, scorer, graph.asserted()
        self._scaling, self._epsilon = scaling, epsilon
        self.negation_scale, self.device = scaling.negation_scale, scorer.device
        self._biases = scaling.bias + np.ravel([scaling.offsets.get(r, (0, 0)) for r in graph.relations.ids])

    def estimate(self, relations: Ints, heads: Ints) -> Array:
        scaling, facts, precedents = self._scaling, self._graph.adjacency, precedents_of(self._graph)
        logits, (offsets, edges) = self._scorer.scores(relations, heads), facts.leaving(relations, heads)
        xp = namespace(logits)
        peaks = xp.amax(logits, 1)[:, None]
        logits -= xp.nan_to_num(peaks, neginf=0)
        shares = xp.exp(xp.clip(logits, LOWEST, None, out=logits))
        shares[owners(offsets), facts.tails[edges]] = 0
        logits -= xp.log(shares.sum(1).clip(math.exp(LOWEST)))[:, None]
        logits *= scaling.log_softmax
        by_row = self._biases[relations] + scaling.head_relation_degree * np.log1p(np.diff(offsets))
        for relation in set(relations.tolist()):
            rows = np.flatnonzero(relations == relation)
            by_row[rows] += scaling.head_room * precedents.room(relation, heads[rows])
            by_tail = self._on_device(scaling.tail_room * precedents.room(inverse(relation)))
            logits[rows if len(rows) < len(heads) else slice(None)] += by_tail
        rows, tails, values = precedents.pairs(relations, heads)
        logits[rows, tails] += self._on_device(scaling.pair_precedent * values)
        logits += self._on_device(by_row)[:, None]
        xp.clip(logits, 2 * LOWEST, None, out=logits)  # Below, numbers turn slow.
        truths = held_under(sigmoid(logits), scaling.ceiling)
        truths *= xp.isfinite(peaks)
        truths[:, self._scorer.unknown_entities] = 0
        if self._epsilon:
            truths *= truths >= self._epsilon
        return xp.clip(truths, None, CEILING, out=truths)

    def _on_device(self, values: Floats) -> Array:
        return on(self.device, values.astype(np.float32))

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        return self._scorer.evidence(self._name, relation, head, tail, truth)
