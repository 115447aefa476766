"""A job's `minutes`: it ends within a tenth of them, or says at the start why it cannot."""

import logging
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from reasoner.graph import Graph
from reasoner.runtime import clock

_log = logging.getLogger(__name__)
_START_SHARE = 0.25  # The most that starting may take from the work.
_WORK = 1 / 3  # The least time for the work itself, as a share of what a large graph costs around it.
_LEEWAY = 1.1


class Step(NamedTuple):
    """What a step costs on two cores however little time it has, mostly to index the graph and to save."""

    module: str
    seconds: float
    for_a_million_facts: float


TRAINING = Step("reasoner.pipelines.training", 0.8, 3.5)
MINING = Step("reasoner.pipelines.mining", 0.3, 4)
DOUBTING = Step("reasoner.pipelines.judging.doubting", 1.5, 60)
FUSING = Step("reasoner.pipelines.fusing", 1.2, 2)
RANKING = Step("reasoner.pipelines.upkeep.ranking", 0.3, 2.5)


class TimeLimit:
    """It counts from when it is made, and first imports what the steps need and indexes the graph."""

    def __init__(self, seconds: float, graph: Graph, steps: Sequence[Step]):
        started = clock.now()
        for step in steps:
            import_module(step.module)
        self.seconds, self._facts = seconds, graph.size if steps else 0
        starting = clock.now() - started
        around = sum(each.for_a_million_facts for each in steps) * self._facts / 1e6
        usual = max(seconds, starting + (1 - _START_SHARE) * seconds)
        allowed = max(usual, starting + (1 + _WORK) * around)
        self.end = started + allowed
        if (expected := max(allowed, starting + self._least(steps))) > _LEEWAY * seconds:
            _log.warning(
                "This will take about %.0f s, and not %.3g s: starting took %.1f s%s.",
                *(expected, seconds, starting),
                f", and {self._facts:,} facts need the rest for the least work on them" * (expected > usual),
            )

    @property
    def left(self) -> float:
        """In seconds, and above 0."""
        return max(1e-3, self.end - clock.now())

    def share(self, step: Step, share: float, before: Sequence[Step]) -> float:
        """The seconds for a step: its least, and a share of what is spare once later steps have theirs."""
        left, own, least = self.left, self._least([step]), self._least([step, *before])
        return own + share * (left - least) if left > least else left * own / least

    def _least(self, steps: Sequence[Step]) -> float:
        return sum(each.seconds + each.for_a_million_facts * self._facts / 1e6 for each in steps)
