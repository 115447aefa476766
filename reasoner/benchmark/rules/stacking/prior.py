"""How likely a fact is before any other is known: from its entities' types, names and mentions."""

import math

import numpy as np

from reasoner.benchmark.rules.corpus import stating
from reasoner.benchmark.rules.stacking.features import Features, kinds_of
from reasoner.benchmark.rules.stacking.mentions import Mentions
from reasoner.benchmark.rules.stacking.tallies import key, tally
from reasoner.benchmark.rules.stacking.trees import Boosting, Trees
from reasoner.graph import Floats, Graph, Ints, Mask

_BOOSTING = Boosting(trees=120, leaves=31, leaf_size=50, rate=0.1)
_PRECEDENTS = 5
"""The train facts that a relation needs between two types, to be considered for other such pairs."""
_SAMPLED = 0.05
"""The share of wrong candidates that the trees are fitted on."""


class Prior:
    """A member of the stack that can propose a fact which no path leads to."""

    def __init__(self, train: Graph, mentions: Mentions, seed: int):
        self._train, self._mentions, self._kinds = train, mentions, kinds_of(train)
        names = [train.entities.name(each).lower() for each in range(len(train.entities))]
        self._names = np.unique(names, return_inverse=True)[1]
        self._seen = _in_documents_of(train)
        candidates = self._candidates(train)
        drawn = np.random.default_rng([seed, 3]).random(len(candidates.facts)) < _SAMPLED
        sample = candidates.select(drawn | train.states(candidates.facts))
        self._trees = Trees([self._features(sample)], train, _BOOSTING, seed)

    def predict(self, given: Graph) -> Graph:
        """For the documents of the given facts. The facts themselves are not looked at."""
        return self._trees.predict(self._features(self._candidates(given)), math.log(_SAMPLED))

    def clues(self, candidates: Graph) -> Features:
        """Where the entities are mentioned, and how often train has the fact for such types and names."""
        facts = candidates.facts
        columns = [*self._mentions.between(facts.head, facts.tail)]
        for classes in (self._kinds, self._names):
            columns += self._pair_precedents(candidates, classes)
        for backwards, entities in enumerate((facts.head, facts.tail)):
            columns += self._name_precedents(2 * facts.relation + backwards, entities)
        return Features(candidates, columns)

    def _features(self, candidates: Graph) -> Features:
        facts = candidates.facts
        categories = [facts.relation, self._kinds[facts.head], self._kinds[facts.tail]]
        return Features(candidates, (), categories).beside(self.clues(candidates))

    def _candidates(self, graph: Graph) -> Graph:
        """The facts that the types allow, in the documents of a graph."""
        facts, kinds = self._train.facts, self._kinds
        counts = np.zeros((kinds.max() + 1, kinds.max() + 1, len(graph.relations)))
        np.add.at(counts, (kinds[facts.head], kinds[facts.tail], facts.relation), 1)
        heads, tails = self._pairs(_in_documents_of(graph))
        rows, relations = (counts >= _PRECEDENTS)[kinds[heads], kinds[tails]].nonzero()
        return stating(graph, heads[rows], relations, tails[rows])

    def _pairs(self, entities: Mask) -> tuple[Ints, Ints]:
        heads, tails = self._mentions.heads, self._mentions.tails
        rows = entities[heads] & (heads != tails)
        return heads[rows], tails[rows]

    def _pair_precedents(self, candidates: Graph, classes: Ints) -> list[Floats]:
        """Of the other train pairs whose ends are in the same classes, those that have the relation."""
        facts, known = candidates.facts, self._train.facts
        ends = classes[facts.head], classes[facts.tail]
        hits = tally(
            key(classes[known.head], classes[known.tail], known.relation), key(*ends, facts.relation)
        )
        cases = tally(key(*(classes[each] for each in self._pairs(self._seen))), key(*ends))
        return _share(hits - self._train.states(facts), cases - self._seen[facts.head])

    def _name_precedents(self, relations: Ints, entities: Ints) -> list[Floats]:
        """Of the other train entities with the same name, those that have the directed relation."""
        edges, names = self._train.adjacency, self._names
        stated, subjects = np.divmod(np.unique(edges.keys), edges.entities)
        hits = tally(key(names[subjects], stated), key(names[entities], relations))
        cases = tally(names[self._seen], names[entities])
        return _share(hits - (edges.degrees(relations, entities) > 0), cases - self._seen[entities])


def _in_documents_of(graph: Graph) -> Mask:
    """[entities]"""
    return np.isin(graph.homes, graph.homes[graph.facts.head])


def _share(hits: Floats, cases: Floats) -> list[Floats]:
    """The Krichevsky–Trofimov estimate, and how many cases it rests on."""
    return [(hits + 0.5) / (cases + 1), cases]
