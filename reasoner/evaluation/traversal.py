"""The answers of BetaE structures by set algebra: far quicker than a search, for sampling by rejection."""

from functools import lru_cache, partial, reduce

import numpy as np

from reasoner.evaluation.shapes import NEGATION, UNION, Structure, is_chain
from reasoner.graph import Adjacency, Graph

_NONE: frozenset[int] = frozenset()
_FEW = 8  # Up to this many sources, joining their cached sets is quicker than walking the index.
_KEPT = 2**16
MOST_MISSING = 3


class Traversal:
    def __init__(self, graph: Graph):
        self._facts = graph.asserted().adjacency
        self._tails = lru_cache(_KEPT)(partial(_tails, self._facts))

    def answers(self, structure: Structure) -> frozenset[int]:
        if is_chain(structure):
            source, steps = structure
            start = self.answers(source) if isinstance(source, tuple) else frozenset([source])
            return reduce(self.step, steps, start)
        if structure[-1] == (UNION,):
            return _NONE.union(*map(self.answers, structure[:-1]))
        affirmed = [self.answers(branch) for branch in structure if not _negated(branch)]
        return self.excluding(frozenset.intersection(*affirmed), structure)

    def step(self, sources: frozenset[int], relation: int) -> frozenset[int]:
        if len(sources) > _FEW:
            edges = self._facts.leaving(relation, np.fromiter(sources, np.int64))[1]
            return frozenset(self._facts.tails[edges].tolist())
        found = [self._tails(relation, source) for source in sources]
        return found[0] if len(found) == 1 else _NONE.union(*found)

    def excluding(self, entities: frozenset[int], intersection: Structure) -> frozenset[int]:
        """The entities that no negated branch of an intersection leads to."""
        for source, steps in filter(_negated, intersection):
            entities -= self.answers((source, steps[:-1]))
        return entities


def by_missing_facts(structure: Structure, seen: Traversal, whole: Traversal) -> list[frozenset[int]]:
    """For each k up to `MOST_MISSING`, the answers on `whole` that need at most k facts beyond `seen`."""
    counts = range(MOST_MISSING + 1)
    if is_chain(structure):
        source, steps = structure
        levels = (
            by_missing_facts(source, seen, whole)
            if isinstance(source, tuple)
            else [frozenset([source])] * len(counts)
        )
        for relation in steps:
            fresh = [levels[0], *(levels[k] - levels[k - 1] for k in counts[1:])]
            levels = [seen.step(fresh[0], relation)]
            for k in counts[1:]:
                levels.append(
                    levels[-1].union(seen.step(fresh[k], relation), whole.step(fresh[k - 1], relation))
                )
        return levels
    parts = [
        by_missing_facts(each, seen, whole) for each in structure if each != (UNION,) and not _negated(each)
    ]
    if structure[-1] == (UNION,):
        return [_NONE.union(*level) for level in zip(*parts, strict=True)]
    levels = parts[0]
    for other in parts[1:]:
        levels = [_NONE.union(*(levels[i] & other[k - i] for i in range(k + 1))) for k in counts]
    allowed = whole.excluding(levels[-1], structure)
    return [level & allowed for level in levels]


def _tails(facts: Adjacency, relation: int, head: int) -> frozenset[int]:
    key = relation * facts.entities + head
    return frozenset(facts.tails[slice(*facts.keys.searchsorted([key, key + 1]))].tolist())


def _negated(branch: Structure) -> bool:
    return is_chain(branch) and branch[-1][-1] == NEGATION
