"""What LTN and NMLN share: for each relation, a small network over the truths of its best bodies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from reasoner.benchmark.rules.baselines.grounder import Pairs
from reasoner.benchmark.rules.baselines.training import Classifier, Training
from reasoner.benchmark.rules.method import Learned
from reasoner.graph import Floats, Graph, Mask
from reasoner.rules import MiningOptions
from reasoner.rules.mining.path_search import PathSearch

_BODIES, _HIDDEN = 50, 16
_STEPS, _RATE, _DECAY = 100, 0.03, 0.1


@dataclass(frozen=True, eq=False)
class Patterns:
    """Examples, of which those with the same truths are merged. That leaves few enough for one batch."""

    truths: Tensor
    """[patterns, bodies]"""
    right: Tensor
    """[patterns] how many of its pairs are facts."""
    wrong: Tensor
    """[patterns] how many are not."""

    @classmethod
    def of(cls, pairs: Pairs, labels: Mask) -> "Patterns":
        truths = pairs.truths.toarray()
        rows = truths.view(f"V{truths.strides[0]}").ravel()
        _, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
        columns = truths[firsts], np.bincount(places, labels), np.bincount(places, ~labels)
        return cls(*(torch.tensor(each, dtype=torch.float32) for each in columns))


Loss = Callable[[Tensor, Patterns], Tensor]
"""From the network's output for each pattern."""


def learn_networks(graph: Graph, options: MiningOptions, loss: Loss) -> Learned:
    """The bodies are the first that the miner's path search proposes."""
    training, classifiers = Training(graph, options), {}
    search = PathSearch(
        training.count_paths, training.stored, training.using, options.max_length, exhaustive=False
    )
    for relation in training.relations:
        if bodies := list(search.propose(relation, 1).samples[None])[:_BODIES]:
            pairs, labels = training.examples(relation, bodies)
            if labels.any():
                network = _fitted(Patterns.of(pairs, labels), loss, options.seed)
                classifiers[relation] = Classifier(bodies, partial(_score, network))
    return training.learned(classifiers)


def _fitted(patterns: Patterns, loss: Loss, seed: int) -> nn.Module:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        bodies = patterns.truths.shape[1]
        network = nn.Sequential(nn.Linear(bodies, _HIDDEN), nn.ELU(), nn.Linear(_HIDDEN, 1), nn.Flatten(0))
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    for _ in range(_STEPS):
        optimizer.zero_grad()
        torch.autograd.backward(loss(network(patterns.truths), patterns))
        optimizer.step()
    return network.requires_grad_(False)


def _score(network: nn.Module, pairs: Pairs) -> Floats:
    return np.asarray(network(torch.from_numpy(pairs.truths.toarray())).double().sigmoid())
