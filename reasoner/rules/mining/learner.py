"""One relation's turn in a round: ground its bodies, fit their weights, and measure the rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from reasoner.graph import Floats, Ints, directed
from reasoner.graph.paths import Body, Context
from reasoner.rules.cardinality import Cardinality
from reasoner.rules.clause import Clause, chain
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.measuring import USUAL, measure
from reasoner.rules.grounding.scoring import POOLS
from reasoner.rules.measures import Measures
from reasoner.rules.mining.constants import ConstantRules
from reasoner.rules.mining.designs import free_design, paper_design
from reasoner.rules.mining.effects import Effects
from reasoner.rules.mining.examples import ROW, Examples, Sampler
from reasoner.rules.mining.folds import Fold
from reasoner.rules.mining.guards import Guards
from reasoner.rules.model import Biases
from reasoner.rules.options import MiningOptions
from reasoner.rules.reliability import reliability_of
from reasoner.rules.rule import Rule

_NEGLIGIBLE = 1e-3
_NOTABLE = 0.8
"""A rule of this confidence is worth listing, even if others leave it nothing to add."""


@dataclass(frozen=True)
class Proposal:
    """The bodies to try for a relation."""

    samples: Mapping[Context | None, Mapping[Body, int]]
    """How often each body was drawn for each context, or for None, which is all of them."""
    prior: Mapping[Body, float] = field(default_factory=dict)
    """A guess at a body's confidence, where there is one."""
    log_mixing: Mapping[Context, float] = field(default_factory=dict)
    """log π, where there is a generator."""


@dataclass(frozen=True)
class Fitted:
    rules: Sequence[Rule] = ()
    biases: Biases = field(default_factory=dict)
    useful: Mapping[Body, int] = field(default_factory=dict)
    """The bodies that earned a weight, with their sample counts."""
    rewards: Mapping[Context, Mapping[Body, float]] = field(default_factory=dict)
    """Eq. 21's θ_j F_j for the bodies that were drawn for a context."""
    penalties: tuple[float, float] | None = None
    """For a second tail and a second head."""


@dataclass(frozen=True, eq=False)
class Learner:
    folds: Sequence[Fold]
    """With the same stored facts."""
    options: MiningOptions
    check_time: Callable[[], None]
    _measured: dict[Clause, Measures] = field(default_factory=dict)

    @property
    def stored(self) -> Edges:
        return self.folds[0].stored

    def fit(
        self,
        relation: str,
        proposal: Proposal,
        earlier: Fitted,
        constants: ConstantRules,
        effort: int,
        memory: float,
        random: np.random.Generator,
        row: int = ROW,
        pace: float = 1,
    ) -> Fitted:
        paper = self.options.recipe == "paper"
        drawn: dict[Body, int] = {}
        for samples in proposal.samples.values():
            for body, count in samples.items():
                drawn[body] = drawn.get(body, 0) + count
        drawn = drawn if paper else {**earlier.useful, **drawn}
        bodies = list(drawn)
        chains = [chain(relation, body) for body in bodies]
        if not chains and not constants.clauses:
            return Fitted()
        prior = np.tile([proposal.prior.get(body, 0.1) for body in bodies], (2, 1))
        strengths = np.hstack([prior, constants.strengths])
        sampler = Sampler(
            self.folds,
            chains + constants.clauses,
            strengths,
            self.options.features,
            random,
            self.check_time,
            row,
        )
        examples = sampler.draw(effort, memory)
        if not examples.labels.any():
            return Fitted()
        if not paper:
            examples = examples.with_unconnected()

        guards = Guards(self.stored, examples)
        typed = bool(self.stored.types)
        if paper:
            position = {body: j for j, body in enumerate(bodies)}
            cells = [
                (position[body], (k + 1) * typed, count)
                for k, context in enumerate(guards.contexts)
                for body, count in proposal.samples.get(context, {}).items()
            ]
            which, guard, counts = np.array(cells, np.int64).reshape(-1, 3).T
        else:
            which, guard = guards.promising(self.options.min_support, self.options.min_confidence)
            counts = np.array(list(drawn.values()), np.int64)[which]
        clauses = [guards.clause(chains[j], g) for j, g in zip(which, guard, strict=True)]
        columns = guards.columns(which, guard)
        lengths = np.array([len(each.body) + (each.context is not None) for each in clauses])
        if paper:
            design = paper_design(columns, counts, guards, proposal.log_mixing)
        else:
            design = free_design(columns, lengths, examples, guards)

        weights = design.solve(examples, np.ones(len(clauses), np.bool_), design.start)
        theta = weights[: len(clauses)]
        fires = (columns > 0).T
        notable = fires @ (examples.labels * examples.weights) >= _NOTABLE * (fires @ examples.weights)
        kept = (np.abs(theta) > _NEGLIGIBLE) | (notable & (lengths <= 2))
        kept[kept] = self._acceptable([clauses[i] for i in np.flatnonzero(kept)], pace)
        if np.abs(theta[~kept]).max(initial=0) > _NEGLIGIBLE:
            weights = design.solve(examples, kept, weights)
        with_constants: list[Rule] = []
        if constants.clauses and (factors := weights[len(clauses) :][:POOLS]).max() > _NEGLIGIBLE:
            self.check_time()
            effects = Effects(constants.clauses, examples.constants, factors)
            weights, fitted = design.refine(examples, kept, weights, effects)
            with_constants = self._weighed(constants, effects.factors(fitted))
        theta, rest = np.split(weights, [len(clauses)])

        stored = self.stored
        rules = [
            Rule(clauses[i], self._measured[clauses[i]], float(theta[i]), int(counts[i]), stored)
            for i in np.flatnonzero(kept)
        ]
        useful = {bodies[j]: drawn[bodies[j]] for j in which[kept & (theta > _NEGLIGIBLE)]}
        penalties = None
        if paper:
            biases: Biases = {
                context if typed else None: value for context, value in proposal.log_mixing.items()
            }
        else:
            # They stay out of the fit, where a fact's rivals would all have them and the fact never.
            graph = stored.graph
            penalties = Cardinality(graph.adjacency, directed(graph.relations.index(relation))).penalties()
            shared, *own = rest[POOLS:].tolist()
            rules = [
                replace(rule, reliability=reliability_of(rule.measures, len(bodies)))
                if weight > _NEGLIGIBLE
                else rule
                for rule, weight in zip(rules, theta[kept], strict=True)
            ]
            biases = {
                k if typed else None: shared + bias for k, bias in zip(guards.contexts, own, strict=True)
            }
            biases = {None: shared, **biases}  # Without types, the one context's bias is that of all pairs.
        rewards = _rewards(
            examples, guards, columns, theta * kept * (counts if paper else 1), which, bodies, proposal
        )
        return Fitted(rules + with_constants, biases, useful, rewards, penalties)

    def _weighed(self, constants: ConstantRules, factors: Floats) -> list[Rule]:
        weights = (factors * constants.strengths[0]).tolist()
        return [
            Rule(constants.clauses[i], constants.measures[i], weights[i], 0, self.stored)
            for i in np.flatnonzero(factors > _NEGLIGIBLE)
        ]

    def _acceptable(self, clauses: list[Clause], pace: float) -> list[bool]:
        new = [clause for clause in clauses if clause not in self._measured]
        for start in range(0, len(new), 200):
            self.check_time()
            batch = new[start : start + 200]
            self._measured.update(zip(batch, measure(batch, self.stored, int(pace * USUAL)), strict=True))
        least, share = self.options.min_support, self.options.min_confidence
        return [
            (m := self._measured[clause]).support >= least and m.support >= share * m.body_pairs
            for clause in clauses
        ]


def _rewards(
    examples: Examples,
    guards: Guards,
    columns: sparse.csc_array,
    theta: Floats,
    which: Ints,
    bodies: Sequence[Body],
    proposal: Proposal,
) -> dict[Context, dict[Body, float]]:
    """F is ½ y g, averaged with both labels counting equally, since wrong pairs would swamp it."""
    rewards = {}
    for k, context in enumerate(guards.contexts):
        if context in proposal.samples:
            right, wrong = (
                examples.weights * (guards.places == k) * y for y in (examples.labels, ~examples.labels)
            )
            signs = right / max(right.sum(), 1e-30) - wrong / max(wrong.sum(), 1e-30)
            earned = dict(
                zip(bodies, np.bincount(which, theta * (columns.T @ signs) / 2, len(bodies)), strict=True)
            )
            rewards[context] = {body: float(earned[body]) for body in proposal.samples[context]}
    return rewards
