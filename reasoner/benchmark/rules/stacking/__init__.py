"""Stacking: boosted trees learn how far to trust the rules, on facts that the rules never saw."""

from dataclasses import dataclass

import numpy as np

from reasoner.benchmark.rules.completion import masked
from reasoner.benchmark.rules.corpus import Corpus, union
from reasoner.benchmark.rules.learners import RuleLearner
from reasoner.benchmark.rules.method import Learned, Predict, Refiner
from reasoner.benchmark.rules.stacking.features import Features, surroundings, verdicts
from reasoner.benchmark.rules.stacking.mentions import Mentions
from reasoner.benchmark.rules.stacking.prior import Prior
from reasoner.benchmark.rules.stacking.trees import Boosting, Trees
from reasoner.graph import Graph, Split

_FOLDS, _MASKINGS = 3, 10
_COMPLETING = Boosting(trees=200, leaves=31, leaf_size=50, rate=0.06)
_REFINING = Boosting(trees=150, leaves=12, leaf_size=20, rate=0.05)
_FAINT, _UNLIKELY = 0.001, 0.02
"""The least score that makes a fact a candidate: from completion's first pass, and from anything else."""
_LIKELY = 0.4
"""In completion, the rules make a second pass, in which they also follow their conclusions from this up."""


@dataclass(frozen=True)
class Stacking:
    """A `Method` on top of another's rules."""

    rules: RuleLearner

    def completer(self, corpus: Corpus, seed: int) -> Learned:
        """The trees are fitted on the train documents, each scored by rules from the other folds."""
        graph, train = corpus.graph, corpus.graph.only(Split.TRAIN)

        def describe(given: Graph, predict: Predict) -> Features:
            first = predict(given).without(given)
            second = predict(union(given, [given, _from(_LIKELY, first)])).without(given)
            candidates = union(given, [_from(_FAINT, first), _from(_UNLIKELY, second)])
            return surroundings(candidates, given, train).beside(
                verdicts(candidates, first), verdicts(candidates, second)
            )

        random, examples = np.random.default_rng([seed, 2]), []
        documents = np.unique(train.facts.document)
        for fold in (documents[start::_FOLDS] for start in range(min(_FOLDS, len(documents)))):
            held = np.isin(graph.facts.document, fold)
            others = self.rules.to_complete(graph.select(~held), seed).predict
            examples += [describe(masked(graph.select(held), random)[0], others) for _ in range(_MASKINGS)]
        trees, learned = Trees(examples, train, _COMPLETING, seed), self.rules.completer(corpus, seed)
        return Learned(
            lambda given: trees.predict(describe(given, learned.predict)), learned.rules, calibrated=True
        )

    def refiner(self, corpus: Corpus, seed: int) -> Refiner:
        """The rules and the prior come from the train documents, and the trees from the text model's."""
        train, rules = corpus.graph.only(Split.TRAIN), self.rules.completer(corpus, seed)
        prior = Prior(train, Mentions.read(corpus), seed)

        def describe(read: Graph) -> Features:
            members = rules.predict(read), prior.predict(read)
            candidates = union(read, [read, *(_from(_UNLIKELY, each) for each in members)])
            return surroundings(candidates, read, train).beside(
                prior.clues(candidates), *(verdicts(candidates, each) for each in members)
            )

        def learn(read: Graph, true: Graph) -> Predict:
            trees = Trees([describe(read)], true, _REFINING, seed)
            return lambda unseen: trees.predict(describe(unseen))

        return learn


def _from(least: float, scored: Graph) -> Graph:
    return scored.select(scored.facts.confidence >= least)
