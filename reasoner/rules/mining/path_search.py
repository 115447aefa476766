"""Bodies straight from the path statistics, with no generator."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Protocol

import numpy as np

from reasoner.graph.paths import Body, PathRequest, PathStatistics
from reasoner.rules.clause import chain
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.measuring import body_pairs
from reasoner.rules.grounding.plans import Plans
from reasoner.rules.grounding.search import Limits
from reasoner.rules.mining.learner import Fitted, Proposal

_HUBS = {1: 10**9, 2: 10**9, 3: 1000, 4: 100, 5: 30}
"""For each length, the degree above which paths avoid an entity: paths grow as its power."""
_SHORT = 4
"""Bodies of one or two links are cheap, and are counted on this many times as many pairs."""
_PAIRS, _CANDIDATES, _FIRST = 250, 4000, 50
"""Facts sampled, bodies of each length ranked, and bodies proposed in the first round."""
_LENGTH_DISCOUNT = 0.3
"""What one more link leaves of a body's prior: long ones mostly repeat short ones."""
_ROUGH = Limits(fan=30, work=1000, total=2000)
_HUB_PAIRS = 24
"""Facts sampled for the paths through hubs, each of which may take a pass over the graph."""
_ACROSS_HUBS = Limits(fan=100_000, work=100_000, total=100_000)

CountPaths = Callable[[PathRequest], PathStatistics]


class Proposer(Protocol):
    """The upper level of Algorithm 1. Rounds are numbered from 0."""

    def propose(self, relation: str, number: int, pace: float = 1) -> Proposal:
        """Called for several relations at once, from different threads. A `pace` below 1 asks for haste."""

    def learn(self, fitted: Mapping[str, Fitted]) -> None:
        """Called between rounds."""


def frequencies(
    count: CountPaths,
    edges: Edges,
    relation: str,
    length: int,
    using: Collection[str],
    types: tuple[str, ...],
    pairs: int,
    bodies: int,
) -> PathStatistics:
    """The commonest bodies of each length, with a bound on hubs that suits the length."""
    merged: PathStatistics = {}
    for size in range(min(length, 2), length + 1):
        request = PathRequest(
            relation, types, size, _HUBS[size], pairs * (_SHORT if size <= 2 else 1), bodies
        )
        for context, found in count(request).items():
            for body, frequency in found.items():
                if (size <= 2 or len(body) == size) and all(link.relation in using for link in body):
                    merged.setdefault(context, {})[body] = frequency
    if length >= 3:
        for context, found in _through_hubs(count, edges, relation, using, types, pairs).items():
            for body, frequency in found.items():
                known = merged.setdefault(context, {})
                known[body] = max(known.get(body, 0), frequency)
    return merged


def _through_hubs(
    count: CountPaths, edges: Edges, relation: str, using: Collection[str], types: tuple[str, ...], pairs: int
) -> PathStatistics:
    """Bodies of three links that pass a hub and yet predict well, as from a person through a large city.

    A few facts are enough to find one. Its frequency is scaled to a sample of `pairs`.
    """
    if edges.most_edges <= _HUBS[3]:
        return {}
    facts = _facts(edges, relation)
    sampled = min(facts, _HUB_PAIRS)
    statistics = count(PathRequest(relation, types, 3, _HUBS[2], sampled, _FIRST))
    seen = sum(map(Counter, statistics.values()), Counter[Body]())
    common = [
        body
        for body, frequency in seen.items()
        if len(body) == 3 and 4 * frequency >= sampled and all(link.relation in using for link in body)
    ]
    connected = body_pairs(Plans.of([chain(relation, body) for body in common], edges), edges, _ACROSS_HUBS)
    good = {
        body for body, size in zip(common, connected, strict=True) if 2 * seen[body] * facts >= size * sampled
    }
    return {
        context: {body: n * min(facts, pairs) // sampled for body, n in found.items() if body in good}
        for context, found in statistics.items()
    }


def _facts(edges: Edges, relation: str) -> int:
    span = edges.graph.adjacency.span(2 * edges.graph.relations.index(relation))
    return int(span.stop - span.start)


class PathSearch:
    """Ranks bodies by support times estimated confidence, and proposes twice as many each round.

    The first round keeps to short bodies, so that even a short budget gives every relation rules.
    """

    def __init__(
        self, count: CountPaths, edges: Edges, using: Collection[str], length: int, exhaustive: bool
    ):
        self._count, self._edges, self._using = count, edges, using
        self._length, self._exhaustive = length, exhaustive
        self._ranked: dict[tuple[str, int], list[tuple[Body, int, float]]] = {}

    def propose(self, relation: str, number: int, pace: float = 1) -> Proposal:
        length = self._length if number or self._exhaustive else min(self._length, 2)
        if (relation, length) not in self._ranked:
            self._ranked[relation, length] = self._rank(relation, length, pace)
        best = self._ranked[relation, length][: None if self._exhaustive else _FIRST << number]
        return Proposal({None: {body: count for body, count, _ in best}}, {body: p for body, _, p in best})

    def learn(self, fitted: Mapping[str, Fitted]) -> None:
        """Nothing: the learner itself carries useful bodies forward."""

    def _rank(self, relation: str, length: int, pace: float) -> list[tuple[Body, int, float]]:
        facts = _facts(self._edges, relation)
        pairs, most = (facts, 10**9) if self._exhaustive else (_PAIRS, int(pace * _CANDIDATES))
        counts = frequencies(self._count, self._edges, relation, length, self._using, (), pairs, most).get(
            (None, None), {}
        )
        sizes = np.array([len(body) for body in counts])
        seen = np.array(list(counts.values()))
        scale = np.maximum(1, facts / (pairs * np.where(sizes <= 2, _SHORT, 1)))
        plans = Plans.of([chain(relation, body) for body in counts], self._edges)
        confidence = np.minimum(1, seen * scale / (body_pairs(plans, self._edges, _ROUGH) + 5))
        use = (seen - 1) * scale * confidence * _LENGTH_DISCOUNT**sizes
        ranked = list(zip(counts, seen.tolist(), confidence.tolist(), strict=True))
        return [ranked[i] for i in np.argsort(-use, kind="stable")]
