"""The upper level of Algorithm 1: pre-train the transformer, sample it, and move it towards what worked."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping

import numpy as np
import torch

from reasoner.errors import ReasonerError
from reasoner.graph import Floats
from reasoner.graph.paths import Body, Context, Link, PathStatistics
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.mining.learner import Fitted, Proposal
from reasoner.rules.mining.transformer import RuleTransformer

SAMPLES = 50
"""Bodies drawn for each context in each round."""
_BATCH = (32, 4)
"""Contexts in a step, and bodies for each."""
_RATE = 1e-3
_Wanted = Mapping[int, Mapping[Body, float]]
"""For some contexts, by number, the distribution to move towards, up to a factor."""


class Generator:
    def __init__(
        self,
        statistics: Mapping[str, PathStatistics],
        edges: Edges,
        using: Collection[str],
        length: int,
        seed: int,
        keep_on: Callable[[float], bool],
    ):
        """Pre-train, for as long as `keep_on(share done)` allows."""
        graph, kinds = edges.graph, (*edges.types, None)
        self._links = [Link(name, backwards) for name in graph.relations for backwards in (False, True)]
        self._symbols = {link: symbol for symbol, link in enumerate(self._links)}
        self._contexts = [(relation, context) for relation, found in statistics.items() for context in found]
        triples = [(kinds.index(h), self._symbols[Link(r)], kinds.index(t)) for r, (h, t) in self._contexts]
        stored = graph.adjacency
        sizes = Counter(
            zip(edges.kinds[stored.heads], stored.relations, edges.kinds[stored.tails], strict=True)
        )
        self._sizes = np.array([sizes[triple] for triple in triples], np.float64)
        usable = torch.tensor([link.relation in using for link in self._links])
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self._network = RuleTransformer(torch.tensor(triples), len(kinds), usable, length)
        self._random, self._drawing = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
        rest = [each for each in self._network.parameters() if each is not self._network.keys]
        self._optimizer = torch.optim.Adam([{"params": rest}, {"params": [self._network.keys]}], fused=True)

        self._steps = min(40 + len(triples), 400)
        wanted = {k: statistics[relation][context] for k, (relation, context) in enumerate(self._contexts)}
        self._train(wanted, self._steps, _RATE, keep_on)
        self._proposals = self._sample()

    def propose(self, relation: str, number: int, pace: float = 1) -> Proposal:
        return self._proposals.get(relation, Proposal({}))

    def learn(self, fitted: Mapping[str, Fitted]) -> None:
        """Move towards p_j ∝ n_j exp(θ_j F_j): Eq. 21, weighed by the sample counts as in LogiRE."""
        wanted = {}
        for k, (relation, context) in enumerate(self._contexts):
            if rewards := fitted.get(relation, Fitted()).rewards.get(context):
                samples, top = self._proposals[relation].samples[context], max(rewards.values())
                wanted[k] = {body: samples[body] * math.exp(value - top) for body, value in rewards.items()}
        if wanted:
            self._train(wanted, max(self._steps // 16, 4), _RATE / 5, lambda share: True)
        self._proposals = self._sample()

    def _train(self, wanted: _Wanted, steps: int, rate: float, keep_on: Callable[[float], bool]) -> None:
        numbers = np.array(list(wanted))
        bodies = [torch.tensor([self._padded(body) for body in each]) for each in wanted.values()]
        chances = [_normalised(np.array(list(each.values()))) for each in wanted.values()]
        attention = _normalised(np.sqrt(self._sizes[numbers]))
        shares = torch.tensor(_normalised(self._sizes))
        for step in range(steps):
            if not keep_on(step / steps):
                return
            pace = min((step + 1) / (0.1 * steps + 1), (steps - step) / (0.9 * steps), 1)
            for group, factor in zip(self._optimizer.param_groups, (1, 20), strict=True):
                group["lr"] = rate * pace * factor
            chosen = self._random.choice(len(numbers), _BATCH[0], p=attention)
            batch = torch.cat(
                [bodies[k][self._random.choice(len(chances[k]), _BATCH[1], p=chances[k])] for k in chosen]
            )
            likelihood = self._network.log_probability(torch.tensor(numbers[chosen].repeat(_BATCH[1])), batch)
            loss = -likelihood.mean() - (shares * self._network.log_mixing()).sum()
            if not loss.isfinite():
                raise ReasonerError("the generator's training diverged: its loss is not a finite number")
            self._optimizer.zero_grad()
            torch.autograd.backward(loss)
            self._optimizer.step()

    def _sample(self) -> dict[str, Proposal]:
        contexts = torch.arange(len(self._contexts)).repeat_interleave(SAMPLES)
        drawn = torch.cat(
            [self._network.sample(part, self._drawing) for part in contexts.split(100 * SAMPLES)]
        )
        samples: dict[str, dict[Context | None, Counter[Body]]] = defaultdict(dict)
        mixing: dict[str, dict[Context, float]] = defaultdict(dict)
        rows = drawn.reshape(len(self._contexts), SAMPLES, -1).tolist()
        for (relation, context), own, share in zip(
            self._contexts, rows, self._network.log_mixing().tolist(), strict=True
        ):
            bodies = (tuple(self._links[s] for s in symbols if s != self._network.stop) for symbols in own)
            samples[relation][context] = Counter(body for body in bodies if body != (Link(relation),))
            mixing[relation][context] = share
        return {relation: Proposal(found, log_mixing=mixing[relation]) for relation, found in samples.items()}

    def _padded(self, body: Body) -> list[int]:
        return [self._symbols[link] for link in body] + [self._network.stop] * (
            self._network.length - len(body)
        )


def _normalised(values: Floats) -> Floats:
    return np.asarray(values / values.sum())
