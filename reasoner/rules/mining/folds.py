"""Training folds: the facts that weights are fitted to predict, and the edges that predict them."""

from dataclasses import dataclass

import numpy as np

from reasoner.graph import Graph, Mask
from reasoner.graph.arrays import equal_ranges
from reasoner.rules.grounding.edges import Edges

_FEWEST_FACTS = 100
_LEAST_SHARE = 0.02
_MOST_FOLDS = 4


@dataclass(frozen=True, eq=False)
class Fold:
    stored: Edges
    """The facts that may be seen. One that is not a target is no example either way."""
    edges: Edges
    """What bodies are grounded on: the same, or less hidden targets, or with a scorer's predictions."""
    targets: Graph
    leave_one_out: bool
    """Whether the targets are stored, and so have to be taken out of the counts of rules with constants."""


def own_folds(stored: Edges, valid: Graph, hide: float, seed: int) -> list[Fold]:
    """Each fact from all the others or, with `hide`, a few disjoint shares of the facts from the rest."""
    facts = targets = stored.graph
    random = np.random.default_rng([seed, 1])
    if (share := _linked_share(facts, valid)) < 1:
        targets = facts.select(~_linked(facts, facts, 2) | (random.random(len(facts.facts)) < share))
    if not hide:
        return [Fold(stored, stored, targets, leave_one_out=True)]
    numbers = random.random(len(targets.facts)) // hide
    hidden = [targets.select(numbers == each) for each in range(min(int(1 / hide), _MOST_FOLDS))]
    return [
        Fold(stored, Edges(facts.without(each), stored.types), each, leave_one_out=True) for each in hidden
    ]


def _linked_share(facts: Graph, valid: Graph) -> float:
    """The share to train on of the facts whose two entities another fact links.

    It is 1 unless validation facts are linked far less often than training facts, as when a split was
    made by removing such facts. Weights would then lean on one-step rules that never help.
    """
    familiar = np.bincount(facts.adjacency.tails, minlength=len(facts.entities)) > 0
    valid = valid.select(familiar[valid.facts.head] & familiar[valid.facts.tail])
    if len(valid.facts) < _FEWEST_FACTS:
        return 1.0
    in_train, in_valid = _linked(facts, facts, 2).mean(), _linked(valid, facts, 1).mean()
    shifted = in_valid < 0.1 * in_train and 0.05 < in_train < 0.9
    return max(float(in_valid / in_train), _LEAST_SHARE) if shifted else 1.0


def _linked(graph: Graph, by: Graph, links: int) -> Mask:
    entities, edges = len(by.entities), by.adjacency
    wanted = graph.facts.head.astype(np.int64) * entities + graph.facts.tail
    starts, stops = equal_ranges(np.sort(edges.heads * entities + edges.tails), wanted)
    return stops - starts >= links
