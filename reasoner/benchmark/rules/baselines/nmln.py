"""A Neural Markov Logic Network: a network takes the place of a Markov logic network's weighted rules.

A world's probability is proportional to exp(Σ Φ), summed over its fragments. Here a fragment is a pair
with the truths g of the bodies that connect it, and Φ is MLP(g) if the fact holds and 0 if it does not.
Given the rest of the world, the fact then has the probability σ(MLP(g)).
"""

from torch import Tensor
from torch.nn.functional import logsigmoid

from reasoner.benchmark.rules.baselines.perceptron import Patterns, learn_networks
from reasoner.benchmark.rules.method import Learned
from reasoner.graph import Graph
from reasoner.rules import MiningOptions


def learn(graph: Graph, options: MiningOptions) -> Learned:
    return learn_networks(graph, options, lambda potentials, seen: -pseudo_likelihood(potentials, seen))


def pseudo_likelihood(potentials: Tensor, patterns: Patterns) -> Tensor:
    """The mean log-probability of a pair's label given all other facts, which needs no partition function."""
    total = patterns.right @ logsigmoid(potentials) + patterns.wrong @ logsigmoid(-potentials)
    return total / (patterns.right + patterns.wrong).sum()
