"""What the trees are told of a candidate fact: the scores of the stack's members, and the facts around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reasoner.benchmark.rules.stacking.tallies import best_other, key, tally
from reasoner.graph import Facts, Floats, Graph, Ints
from reasoner.graph.paths import context_types


@dataclass(frozen=True, eq=False)
class Features:
    """Columns with a row for each candidate."""

    candidates: Graph
    numbers: Sequence[Floats | Ints]
    categories: Sequence[Ints] = ()

    def beside(self, *others: "Features") -> "Features":
        """With more columns for the same candidates."""
        numbers = [column for each in (self, *others) for column in each.numbers]
        categories = [column for each in (self, *others) for column in each.categories]
        return Features(self.candidates, numbers, categories)

    def matrix(self) -> Floats:
        """[candidates, columns] with the categories first."""
        return np.stack([*self.categories, *self.numbers], axis=1, dtype=np.float32)


def verdicts(candidates: Graph, scored: Graph) -> Features:
    """A member's score for the fact and for its reverse, and the sum and the best of its rivals' scores."""
    facts, scores = candidates.facts, scored.facts.confidence
    own = _confidences(scored, facts)
    columns = [own, _confidences(scored, _reversed(facts))]
    for groups, wanted in zip(_groups(scored, scored.facts), _groups(scored, facts), strict=True):
        columns += [tally(groups, wanted, scores) - own, best_other(groups, wanted, scores, own)]
    return Features(candidates, columns)


def surroundings(candidates: Graph, given: Graph, train: Graph) -> Features:
    """The fact's relation and types, what the given facts say of its entities, and its document's size."""
    facts, kinds, roles = candidates.facts, kinds_of(given), _roles(given, train)
    own, homes, ends = _confidences(given, facts), given.homes, (facts.head, facts.tail)
    groups = _groups(given, given.facts)
    columns = [own, _confidences(given, _reversed(facts))]
    columns += [tally(each, wanted) - own for each, wanted in zip(groups, _groups(given, facts), strict=True)]
    columns += map(tally, groups, _groups(given, _reversed(facts)))
    columns += [tally(homes, homes[facts.head]), tally(homes[given.facts.head], homes[facts.head])]
    columns += [tally(key(homes, kinds), key(homes, kinds)[end]) for end in ends]
    categories = [facts.relation, *(each[end] for each in (kinds, roles) for end in ends)]
    return Features(candidates, columns, categories)


def kinds_of(graph: Graph) -> Ints:
    """[entities] the number of each one's type."""
    return context_types(graph, graph.types.ids)


def _roles(given: Graph, train: Graph) -> Ints:
    """[entities] the rank of each one's rarest directed relation, which is the one that tells most."""
    relations, edges = 2 * len(train.relations), given.adjacency
    ranks = np.bincount(train.adjacency.relations, minlength=relations).argsort(kind="stable").argsort()
    roles = np.full(len(given.entities), relations)
    np.minimum.at(roles, edges.heads, ranks[edges.relations])
    return roles


def _groups(graph: Graph, facts: Facts) -> list[Ints]:
    """The ways in which facts are rivals: each gives a key that they then share."""
    head, relation, tail = facts.head, facts.relation, facts.tail
    shared = (head,), (tail,), (head, tail), (head, relation), (tail, relation), (graph.homes[head], relation)
    return [key(*columns) for columns in shared]


def _reversed(facts: Facts) -> Facts:
    return replace(facts, head=facts.tail, tail=facts.head)


def _confidences(graph: Graph, facts: Facts) -> Floats:
    edges = graph.adjacency
    return np.append(edges.truths, 0.0)[edges.locate(2 * facts.relation, facts.head, facts.tail)]
