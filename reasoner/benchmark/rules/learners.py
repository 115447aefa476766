"""Methods that learn weighted rules from a graph: our miner, and those that it is compared with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reasoner.benchmark.rules.completion import HIDDEN
from reasoner.benchmark.rules.corpus import Corpus, stating, union
from reasoner.benchmark.rules.method import Learned, Predict, Refiner
from reasoner.graph import Graph, Vocabulary, directed
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.mining.miner import Miner

_READ = "atlop:"


def mine(graph: Graph, options: MiningOptions) -> Learned:
    miner = Miner(graph, options)
    rules = miner.run()
    if miner.interrupted:
        raise KeyboardInterrupt
    return Learned(partial(conclusions, rules), rules)


def conclusions(rules: RuleSet, graph: Graph) -> Graph:
    """Every fact that a rule connects, stored or not. No path leaves a document: its entities are its own."""
    atoms, heads = rules.atoms(graph), np.unique(graph.adjacency.heads)
    found = [
        stating(graph, heads[rows], np.full(len(rows), relation), tails, truths)
        for relation in range(len(graph.relations))
        for rows, tails, truths in atoms.predictions(directed(relation), heads)
    ]
    return union(graph, found)


@dataclass(frozen=True)
class RuleLearner:
    """A `Method` that is the same learner under both protocols."""

    options: MiningOptions
    learn: Callable[[Graph, MiningOptions], Learned] = mine

    def completer(self, corpus: Corpus, seed: int) -> Learned:
        return self.to_complete(corpus.graph, seed)

    def to_complete(self, graph: Graph, seed: int) -> Learned:
        return self.learn(graph, replace(self.options, hide=HIDDEN, seed=seed))

    def refiner(self, corpus: Corpus, seed: int) -> Refiner:
        """The text model's facts get relations of their own, `atlop:r`, and bodies use only those.

        So `r <= atlop:r` is a rule like any other. Dev is too small for bodies of three links, which
        cross-validated worse.
        """
        heads = corpus.graph.relations.ids
        using = [_READ + name for name in heads]
        both = replace(corpus.graph, relations=Vocabulary("relation", (*heads, *using)))
        options = replace(self.options, relation=heads, using=using, max_length=2, seed=seed)

        def renamed(read: Graph) -> Graph:
            return stating(both, read.facts.head, read.facts.relation + len(heads), read.facts.tail)

        def learn(read: Graph, true: Graph) -> Predict:
            predict = self.learn(union(both, [renamed(read), true]), options).predict
            return lambda unseen: predict(renamed(unseen))

        return learn
