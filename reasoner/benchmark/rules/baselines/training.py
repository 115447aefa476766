"""What every baseline learns from, and how what it learned is applied."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reasoner.benchmark.rules.baselines.grounder import Grounder, Pairs
from reasoner.benchmark.rules.corpus import stating, union
from reasoner.benchmark.rules.method import Learned
from reasoner.graph import Floats, Graph, Mask, Split, directed
from reasoner.graph.path_counter import PathCounter
from reasoner.graph.paths import Body
from reasoner.rules import MiningOptions
from reasoner.rules.contexts import type_order
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.mining.folds import own_folds


@dataclass(frozen=True)
class Classifier:
    """One relation's bodies, and the score of the pairs that they connect."""

    bodies: Sequence[Body]
    score: Callable[[Pairs], Floats]


class Training:
    """A graph's train split, in the folds that the miner would make of it."""

    def __init__(self, graph: Graph, options: MiningOptions):
        facts = graph.only(Split.TRAIN)
        self.options, self.stored = options, Edges(facts, type_order(graph, options.types))
        self.using = set(options.using or graph.relations)
        stated = [graph.relations.ids[relation] for relation in np.unique(facts.facts.relation)]
        self.relations = [name for name in stated if name in (options.relation or stated)]
        """The heads to learn."""
        self.count_paths = PathCounter(facts, pooled=True).count
        folds = own_folds(self.stored, graph.only(Split.VALID), options.hide, options.seed)
        self._folds = [(Grounder(fold.edges, options.features), fold.targets) for fold in folds]

    def examples(self, relation: str, bodies: Sequence[Body]) -> tuple[Pairs, Mask]:
        """The connected pairs of all folds, and which are targets. No other stored fact is an example."""
        parts, labels = [], []
        for grounder, targets in self._folds:
            pairs = grounder.pairs(relation, bodies)
            wanted = _holds(targets, relation, pairs)
            kept = wanted | ~_holds(self.stored.graph, relation, pairs)
            parts.append(pairs[kept])
            labels.append(wanted[kept])
        heads, tails = np.hstack([(part.heads, part.tails) for part in parts])
        truths = sparse.vstack([part.truths for part in parts], format="csr")
        return Pairs(heads, tails, truths), np.concatenate(labels)

    def learned(self, classifiers: Mapping[str, Classifier]) -> Learned:
        """For graphs with the same entities. As with the miner, a pair that no body connects gets nothing."""
        features = self.options.features

        def predict(graph: Graph) -> Graph:
            grounder, found = Grounder(Edges(graph), features), []
            for relation, classifier in classifiers.items():
                pairs = grounder.pairs(relation, classifier.bodies)
                relations = np.full(len(pairs.heads), graph.relations.index(relation))
                found.append(stating(graph, pairs.heads, relations, pairs.tails, classifier.score(pairs)))
            return union(graph, found)

        return Learned(predict)


def _holds(graph: Graph, relation: str, pairs: Pairs) -> Mask:
    return graph.adjacency.locate(directed(graph.relations.index(relation)), pairs.heads, pairs.tails) >= 0
