"""A Logic Tensor Network: the relation is a neural predicate, trained to satisfy fuzzy axioms.

The predicate is P = σ(MLP(g)), where g holds the truths of the bodies. Its axioms are

    ∀ facts: P        ∀ other pairs: ¬P        and, for each body j, ∀ pairs: g_j → P

with ¬a = 1 − a and Reichenbach's implication, a → b = 1 − a + ab. Both ∀ and the conjunction of
the axioms are the p-mean error with p = 2, which is 1 − RMS(1 − truth).
"""

import torch
from torch import Tensor

from reasoner.benchmark.rules.baselines.perceptron import Patterns, learn_networks
from reasoner.benchmark.rules.method import Learned
from reasoner.graph import Graph
from reasoner.rules import MiningOptions

_STABILITY = 1e-8
"""Keeps the slope of a square root finite where an axiom is wholly true."""


def learn(graph: Graph, options: MiningOptions) -> Learned:
    return learn_networks(graph, options, lambda logits, seen: 1 - satisfaction(logits.sigmoid(), seen))


def satisfaction(predicate: Tensor, patterns: Patterns) -> Tensor:
    """The truth of all the axioms together, given the predicate's truth for each pattern."""
    bodies, head = patterns.truths, predicate[:, None]
    axioms = torch.cat(
        [
            _for_all(head, patterns.right),
            _for_all(1 - head, patterns.wrong),
            _for_all(1 - bodies + bodies * head, patterns.right + patterns.wrong),
        ]
    )
    return _for_all(axioms, torch.ones(len(axioms)))


def _for_all(truths: Tensor, counts: Tensor) -> Tensor:
    """Over the first dimension, in which each row stands for `counts` cases."""
    return 1 - (counts @ (1 - truths).square() / counts.sum().clamp(min=1) + _STABILITY).sqrt()
