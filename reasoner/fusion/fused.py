"""The members as one predictor, whose truth values are probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from reasoner.fusion.features import FeatureNames, Features, FeatureSet
from reasoner.fusion.stacking.ceiling import held_under
from reasoner.fusion.stacking.network import Network
from reasoner.gpu.devices import HOST, on
from reasoner.gpu.operations import sigmoid
from reasoner.gpu.tensor import Estimator
from reasoner.graph import Floats, Ints, Vocabulary
from reasoner.logic.atoms import CEILING, Evidence
from reasoner.runtime import cores

_CELLS = 2**18  # That a thread reads at once.


@dataclass(frozen=True, eq=False)
class Fusion:
    """What is fitted."""

    network: Network
    features: FeatureNames
    relations: Sequence[str]
    """The identifiers behind the network's numbers."""
    facts: int
    """How many held-out facts it was fitted on."""
    share: float
    """The share of all missing facts that those were taken to be."""
    negation_scale: float = 1.0
    ceiling: float = 1.0
    """No fused truth is above it."""
    without: Sequence[str] = ()
    """The features that it was told to leave out."""


class Fused:
    """An `Estimator`. A fact that some member cannot tell about has the best fallback of the others.

    `stand_in` is one of those fallbacks: a model alone, which knows names that another model does not.
    """

    beam_width = 6  # Probabilities fall off fast, so a wider beam adds little but time.
    device = HOST  # Rules are grounded there, so the models' scores join them.

    def __init__(self, fusion: Fusion, features: FeatureSet, stand_in: Estimator | None = None):
        self._ceiling, self._stand_in = fusion.ceiling, stand_in
        self.features, self.negation_scale = features, fusion.negation_scale
        known = Vocabulary("relation", fusion.relations).indices(features.graph.relations)
        self._network = fusion.network.for_relations(known)
        self.highest = min(CEILING, fusion.ceiling if features.covers_all else 1)
        """No truth is above it."""

    def estimate(self, relations: Ints, heads: Ints) -> Floats:
        def some(rows: Ints) -> Floats:
            return self.truths(self.features.compute(relations[rows], heads[rows]))

        parts = -(-len(heads) // max(2, _CELLS // len(self.features.graph.entities)))
        return np.concatenate(cores.spread(some, np.array_split(np.arange(len(heads)), parts)))

    def truths(self, found: Features) -> Floats:
        """[rows, columns]"""
        features, batch = self.features, found.batch
        truths: Floats = held_under(
            sigmoid(self._network(batch.relations, found.rows, found.pairs)), self._ceiling
        )
        if not features.covers_all:
            lone = None
            if self._stand_in:
                lone = on(HOST, self._stand_in.estimate(batch.relations, batch.heads))[:, batch.tails]
            new_rows = np.flatnonzero(~features.covers(batch.relations, batch.heads))
            for new in ((new_rows, slice(None)), (slice(None), np.flatnonzero(~features.known[batch.tails]))):
                alone = (each.fallback(found.pairs[:, at][new]) for at, each in features.scores.items())
                truths[new] = reduce(np.maximum, alone, np.float32(0) if lone is None else lone[new])
        return np.minimum(truths, CEILING, out=truths)

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        """Rules come first, since they explain most. Each reason carries the truth that all give together."""
        reasons = (
            replace(reason, truth=truth)
            for member in self.features.members
            if relation not in member.unknown_relations
            and not np.isin([head, tail], member.unknown_entities).any()
            for reason in member.evidence(relation, head, tail)
        )
        return tuple(sorted(reasons, key=lambda reason: reason.rule is None))
