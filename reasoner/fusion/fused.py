"""The members as one predictor, whose truth values are probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from reasoner.fusion.features import FeatureNames, FeatureSet
from reasoner.fusion.stacking.ceiling import held_under
from reasoner.fusion.stacking.network import Network
from reasoner.gpu.tensor import Estimator
from reasoner.graph import Ints, Vocabulary
from reasoner.logic.atoms import CEILING, Evidence

_CELLS = 2**19  # Read at once.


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
    device = torch.device("cpu")  # Rules are grounded there, so the models' scores join them.

    def __init__(self, fusion: Fusion, features: FeatureSet, stand_in: Estimator | None = None):
        self._ceiling, self._stand_in = fusion.ceiling, stand_in
        self._features, self.negation_scale = features, fusion.negation_scale
        known = Vocabulary("relation", fusion.relations).indices(features.graph.relations)
        self._network = fusion.network.for_relations(torch.from_numpy(known))

    @torch.no_grad()
    def estimate(self, relations: Ints, heads: Ints) -> Tensor:
        features, size = self._features, len(self._features.graph.entities)
        truths, step = torch.empty(len(heads), size), max(16, _CELLS // size)
        for part in (slice(start, start + step) for start in range(0, len(heads), step)):
            found = features.compute(relations[part], heads[part])
            own = torch.from_numpy(relations[part])
            fused = torch.sigmoid(self._network(own, found.rows, found.pairs), out=truths[part])
            held_under(fused, self._ceiling)
            lone = self._stand_in.estimate(relations[part], heads[part]).cpu() if self._stand_in else None
            new_rows = np.flatnonzero(~features.covers(relations[part], heads[part]))
            for new in ((new_rows, slice(None)), (slice(None), features.unknown_entities)):
                alone = (each.fallback(found.pairs[:, at][new]) for at, each in features.scores.items())
                fused[new] = reduce(torch.maximum, alone, torch.zeros(()) if lone is None else lone[new])
        return truths.clamp_(max=CEILING)

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        """Rules come first, since they explain most. Each reason carries the truth that all give together."""
        reasons = (
            replace(reason, truth=truth)
            for member in self._features.members
            if relation not in member.unknown_relations
            and not np.isin([head, tail], member.unknown_entities).any()
            for reason in member.evidence(relation, head, tail)
        )
        return tuple(sorted(reasons, key=lambda reason: reason.rule is None))
