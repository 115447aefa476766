"""What the two protocols ask of a method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from reasoner.benchmark.rules.corpus import Corpus
from reasoner.graph import Graph
from reasoner.rules import RuleSet

Predict = Callable[[Graph], Graph]
"""From the given facts of some documents to candidate facts, whose confidences are their scores."""
Refiner = Callable[[Graph, Graph], Predict]
"""Learns to correct a text model, from its facts and the true facts of the same documents."""


@dataclass(frozen=True)
class Learned:
    predict: Predict
    rules: RuleSet | None = None
    """If the method has rules of the product's own kind."""
    calibrated: bool = False
    """Whether its scores were fitted as probabilities, on facts that its rules never saw."""


class Method(Protocol):
    """Either step may learn from the facts of the corpus's train split, and from no others."""

    def completer(self, corpus: Corpus, seed: int) -> Learned:
        """Learn to recover hidden facts."""

    def refiner(self, corpus: Corpus, seed: int) -> Refiner:
        """Prepare to learn from the documents that a text model has read."""
