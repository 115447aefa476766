"""Models, rules and structure as one predictor, whose truth values are probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from reasoner.fusion.network import Network
from reasoner.fusion.signals import FAINT, Signals
from reasoner.graph import Ints, Vocabulary
from reasoner.logic.atoms import CEILING, Evidence

_CELLS = 2**19  # Read at once.


@dataclass(frozen=True, eq=False)
class Fusion:
    """What is fitted."""

    network: Network
    relations: Sequence[str]
    """The identifiers behind the network's numbers."""
    facts: int
    """How many held-out facts it was fitted on."""
    share: float
    """The share of all missing facts that those were taken to be."""
    negation_scale: float = 1.0


class Fused:
    """An `Estimator`. A fact that names an entity or a relation new to the models has its rules' truth."""

    beam_width = 6  # Probabilities fall off fast, so a wider beam adds little but time.
    device = torch.device("cpu")  # Rules are grounded there, so the models' scores join them.

    def __init__(self, fusion: Fusion, signals: Signals):
        self._network, self._signals, self.negation_scale = fusion.network, signals, fusion.negation_scale
        self._relations = Vocabulary("relation", fusion.relations).indices(signals.graph.relations).clip(0)

    @torch.no_grad()
    def estimate(self, relations: Ints, heads: Ints) -> Tensor:
        signals, size = self._signals, len(self._signals.graph.entities)
        truths, step = torch.empty(len(heads), size), max(16, _CELLS // size)
        for part in (slice(start, start + step) for start in range(0, len(heads), step)):
            readings = signals.read(relations[part], heads[part])
            own = torch.from_numpy(2 * self._relations[relations[part] // 2] + relations[part] % 2)
            fused = torch.sigmoid(self._network(own, readings.rows, readings.cells), out=truths[part])
            new_rows = np.flatnonzero(~signals.coverage.covers(relations[part], heads[part]))
            for new in ((new_rows, slice(None)), (slice(None), signals.coverage.unknown_entities)):
                fused[new] = (
                    readings.cells[:, signals.rule_signal][new].expm1() * FAINT if signals.rules else 0
                )
        return truths.clamp_(max=CEILING)

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        """Any rules that support the fact, and then the models. Each carries the truth that all give."""
        signals = self._signals
        rules = signals.rules.evidence(relation, head, tail) if signals.rules else ()
        covered = signals.coverage.covers(np.array([relation]), np.array([head, tail])).all()
        models = [Evidence("model", truth, name) for name in signals.models if covered]
        return *(replace(each, truth=truth) for each in rules), *models
