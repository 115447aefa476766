"""What weights are fitted to predict, and from what."""

from dataclasses import dataclass

import numpy as np

from reasoner.graph import Graph, Mask
from reasoner.rules.edges import Edges

_FEWEST_FACTS = 100
_LEAST_SHARE = 0.02
_MOST_FOLDS = 4


@dataclass(frozen=True, eq=False)
class Lesson:
    stored: Edges
    """The facts that may be seen. One that is not a target is no example either way."""
    edges: Edges
    """What bodies are grounded on: the same, or less hidden targets, or with a scorer's predictions."""
    targets: Graph
    leave_one_out: bool
    """Whether the targets are stored, and so have to be taken out of the counts of rules with constants."""


def own_lessons(stored: Edges, valid: Graph, hide: float, seed: int) -> list[Lesson]:
    """Each fact from all the others or, with `hide`, a few disjoint shares of the facts from the rest."""
    facts = targets = stored.graph
    random = np.random.default_rng([seed, 1])
    if (share := _linked_share(facts, valid)) < 1:
        targets = facts.select(~_linked(facts, facts, 2) | (random.random(len(facts.facts)) < share))
    if not hide:
        return [Lesson(stored, stored, targets, leave_one_out=True)]
    folds = random.random(len(targets.facts)) // hide
    hidden = [targets.select(folds == fold) for fold in range(min(int(1 / hide), _MOST_FOLDS))]
    return [
        Lesson(stored, Edges(facts.without(each), stored.types), each, leave_one_out=True) for each in hidden
    ]


def _linked_share(facts: Graph, valid: Graph) -> float:
    """The share to teach with of the facts whose two entities another fact links.

    It is 1 unless validation facts are linked far less often than training facts, as when a split was
    made by removing such facts. Weights would then lean on one-step rules that never help.
    """
    familiar = np.bincount(facts.adjacency.tails, minlength=len(facts.entities)) > 0
    valid = valid.select(familiar[valid.facts.head] & familiar[valid.facts.tail])
    if len(valid.facts) < _FEWEST_FACTS:
        return 1.0
    taught, asked = _linked(facts, facts, 2).mean(), _linked(valid, facts, 1).mean()
    return max(float(asked / taught), _LEAST_SHARE) if asked < 0.1 * taught and 0.05 < taught < 0.9 else 1.0


def _linked(graph: Graph, by: Graph, links: int) -> Mask:
    entities, edges = len(by.entities), by.adjacency
    pairs, counts = np.unique(edges.heads * entities + edges.tails, return_counts=True)
    return np.isin(graph.facts.head.astype(np.int64) * entities + graph.facts.tail, pairs[counts >= links])
