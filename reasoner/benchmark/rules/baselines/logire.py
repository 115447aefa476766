"""LogiRE (Ru et al. 2021): rules are latent variables, and EM trains a generator and an extractor of them.

For each context, a transformer draws N bodies, body j n_j times. The extractor is the logistic regression
P = σ(b + Σ_j w_j g_j). The E-step gives each example, with its label y = ±1, a posterior over the bodies,

    q(j) ∝ n_j exp(y (w_j g_j / n_j + b / N) / 2),

in which b cancels. The M-step moves the generator towards the mean posterior, and fits the extractor again.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit, softmax

from reasoner.benchmark.rules.baselines.grounder import Pairs
from reasoner.benchmark.rules.baselines.training import Classifier, Training
from reasoner.benchmark.rules.method import Learned
from reasoner.graph import Floats, Graph, Ints, Mask
from reasoner.graph.paths import Body, Context
from reasoner.rules import MiningOptions
from reasoner.rules.mining.generator import Generator
from reasoner.rules.mining.learner import Fitted, Proposal
from reasoner.rules.mining.path_search import frequencies

ROUNDS = 10
BLEND = 0.1
"""The posterior's share in the generator's next target."""
_RIDGE = 0.1
_PAIRS, _BODIES = 2000, 100
"""For pre-training: the facts whose paths are counted, and the bodies that are kept for a context."""


@dataclass(frozen=True, eq=False)
class Extractor:
    """One context's logistic regression."""

    columns: Ints
    """[drawn] the places of its bodies among those of the whole relation."""
    weights: Floats
    """[drawn]"""
    bias: float

    @classmethod
    def fit(cls, columns: Ints, truths: sparse.csr_array, labels: Mask) -> "Extractor":
        design = sparse.hstack([truths[:, columns], np.ones((len(labels), 1))], "csr")
        transposed = design.T

        def objective(theta: Floats) -> tuple[float, Floats]:
            logits = design @ theta
            loss = (np.logaddexp(0, logits) - labels * logits).sum() + _RIDGE / 2 * theta @ theta
            return loss, transposed @ (expit(logits) - labels) + _RIDGE * theta

        start = np.zeros(len(columns) + 1)
        theta = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", tol=1e-4).x
        return cls(columns, theta[:-1], theta[-1])

    def probabilities(self, truths: sparse.csr_array) -> Floats:
        return np.asarray(expit(self.bias + truths[:, self.columns] @ self.weights))

    def posterior(self, draws: Ints, truths: sparse.csr_array, labels: Mask) -> Floats:
        """[drawn] the mean q(j), in which both labels count equally, since wrong pairs would swamp it."""
        evidence = truths[:, self.columns].toarray() * (self.weights / draws) / 2
        each = softmax(np.log(draws) + np.where(labels, 1, -1)[:, None] * evidence, axis=1)
        return np.asarray(np.mean([each[y].mean(axis=0) for y in (labels, ~labels) if y.any()], axis=0))


def learn(graph: Graph, options: MiningOptions) -> Learned:
    training = Training(graph, options)
    stored, using, length = training.stored, training.using, options.max_length
    statistics = {
        name: frequencies(training.count_paths, stored, name, length, using, stored.types, _PAIRS, _BODIES)
        for name in training.relations
    }
    if not any(statistics.values()):
        return training.learned({})
    generator = Generator(statistics, stored, using, length, options.seed, lambda share: True)
    turns: dict[str, tuple[Classifier, Fitted]] = {}
    for number in range(options.rounds or ROUNDS):
        if number:
            generator.learn({name: targets for name, (_, targets) in turns.items()})
        proposals = {name: generator.propose(name, number) for name in training.relations}
        turns = {
            name: _turn(training, name, each)
            for name, each in proposals.items()
            if any(each.samples.values())
        }
    return training.learned({name: classifier for name, (classifier, _) in turns.items()})


def _turn(training: Training, relation: str, proposal: Proposal) -> tuple[Classifier, Fitted]:
    """Fit one relation's extractors, and take the E-step."""
    samples: Mapping[Context, Mapping[Body, int]] = {k: drawn for k, drawn in proposal.samples.items() if k}
    places = {body: j for j, body in enumerate(dict.fromkeys(b for each in samples.values() for b in each))}
    kinds, numbers = training.stored.kinds, (*training.stored.types, None).index

    def within(context: Context, pairs: Pairs) -> Mask:
        head, tail = map(numbers, context)
        return np.asarray((kinds[pairs.heads] == head) & (kinds[pairs.tails] == tail))

    examples, labels = training.examples(relation, list(places))
    extractors, rewards = {}, {}
    for context, drawn in samples.items():
        rows = within(context, examples)
        if drawn and labels[rows].any():
            truths, draws = examples.truths[rows], np.array(list(drawn.values()))
            extractors[context] = Extractor.fit(np.array([places[b] for b in drawn]), truths, labels[rows])
            posterior = extractors[context].posterior(draws, truths, labels[rows])
            target = (1 - BLEND) * draws / draws.sum() + BLEND * posterior
            # The generator moves towards n_j exp(reward).
            rewards[context] = dict(zip(drawn, np.log(target / draws).tolist(), strict=True))

    def score(pairs: Pairs) -> Floats:
        scores = np.zeros(len(pairs.heads))
        for context, extractor in extractors.items():
            rows = within(context, pairs)
            scores[rows] = extractor.probabilities(pairs.truths[rows])
        return scores

    return Classifier(list(places), score), Fitted(rewards=rewards)
