"""Gradient-boosted trees, from a candidate's features to the probability that it is true."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

from reasoner.benchmark.rules.corpus import stating
from reasoner.benchmark.rules.stacking.features import Features
from reasoner.graph import Graph


@dataclass(frozen=True)
class Boosting:
    trees: int
    leaves: int
    """The most in one tree."""
    leaf_size: int
    """The fewest examples in one leaf."""
    rate: float


class Trees:
    def __init__(self, examples: Sequence[Features], true: Graph, boosting: Boosting, seed: int):
        """Fit, with the candidates that are in `true` as the right ones."""
        labels = np.concatenate([true.states(each.candidates.facts) for each in examples])
        self._model, self._constant = None, float(labels.any())
        if labels.any() and not labels.all():
            self._model = HistGradientBoostingClassifier(
                learning_rate=boosting.rate,
                max_iter=boosting.trees,
                max_leaf_nodes=boosting.leaves,
                min_samples_leaf=boosting.leaf_size,
                l2_regularization=10,
                max_features=0.3,
                categorical_features=list(range(len(examples[0].categories))),
                early_stopping=False,
                random_state=seed % 2**32,
            ).fit(np.vstack([each.matrix() for each in examples]), labels)

    def predict(self, features: Features, log_odds: float = 0.0) -> Graph:
        """The candidates with their probabilities. `log_odds` is added to each one's."""
        graph, facts, scores = features.candidates, features.candidates.facts, self._constant
        if self._model and len(facts):
            scores = expit(self._model.decision_function(features.matrix()) + log_odds)
        return stating(graph, facts.head, facts.relation, facts.tail, scores)
