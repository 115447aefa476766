"""The two forms of the score whose weights are fitted: the paper's, and ours."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reasoner.graph import Floats, Ints, Mask
from reasoner.graph.paths import Context
from reasoner.rules.grounding.scoring import POOLS
from reasoner.rules.mining.effects import Effects
from reasoner.rules.mining.examples import Examples
from reasoner.rules.mining.guards import Guards
from reasoner.rules.mining.weights import Priors, fit_weights

_RIDGE, _LASSO = 3.0, 0.2
"""For each atom of a rule, and for its context."""
_POOL_RIDGE = 0.25
_RANKING = 0.2


@dataclass(frozen=True, eq=False)
class Design:
    """The rules' columns come first."""

    matrix: sparse.csc_array
    offsets: Floats
    priors: Priors
    start: Floats
    ranking: float

    def solve(self, examples: Examples, rules: Mask, start: Floats) -> Floats:
        """All weights, with 0 for the rules that are masked out."""
        return self._fit(examples, rules, start, None)[0]

    def refine(
        self, examples: Examples, rules: Mask, start: Floats, effects: Effects
    ) -> tuple[Floats, Floats]:
        """All weights, and the `effects`, which stand in for the pools' columns that follow the rules'."""
        return self._fit(examples, np.pad(rules, (0, POOLS)), start, effects)

    def _fit(
        self, examples: Examples, first: Mask, start: Floats, effects: Effects | None
    ) -> tuple[Floats, Floats]:
        used = np.pad(first, (0, len(start) - len(first)), constant_values=True)
        weights, ridge = np.zeros(len(start)), effects.ridge if effects else np.zeros(0)
        matrix, priors = self.matrix[:, used].tocsr(), self.priors[used].with_signed(ridge)
        found = np.pad(start[used], (0, len(ridge)))
        if len(found):
            found = fit_weights(matrix, self.offsets, examples, priors, self.ranking, found, effects)
        weights[used], rest = np.split(found, [used.sum()])
        return weights, rest


def paper_design(
    columns: sparse.csc_array, counts: Ints, guards: Guards, log_mixing: Mapping[Context, float]
) -> Design:
    """σ(log π_k + Σ_j θ_jk n_j g_j)"""
    offsets = np.array([log_mixing.get(context, 0.0) for context in guards.contexts])[guards.places]
    ones = np.ones(len(counts))
    matrix = columns @ sparse.diags_array(counts.astype(np.float32))
    return Design(matrix.tocsc(), offsets, Priors(0.1 * ones, 0 * ones, ones > 0), 0 * ones, ranking=0)


def free_design(columns: sparse.csc_array, lengths: Ints, examples: Examples, guards: Guards) -> Design:
    """Rules and pools, which only raise a score, then a shared bias and each context's difference."""
    contexts = len(guards.contexts)
    matrix = sparse.hstack([columns, examples.pools, guards.passes[:, : 1 + contexts]], "csc", np.float32)
    rest = POOLS + 1 + contexts
    ridge = np.concatenate([_RIDGE * lengths, np.full(POOLS, _POOL_RIDGE), [1e-3], np.ones(contexts)])
    lasso = np.pad(_LASSO * lengths, (0, rest))
    start = np.zeros(len(ridge))
    share = (examples.weights[examples.labels].sum() + 1) / (examples.weights[~examples.labels].sum() + 1)
    start[len(lengths) + POOLS] = np.log(share)
    signed = np.arange(len(ridge)) >= len(lengths) + POOLS
    return Design(matrix, np.zeros(matrix.shape[0]), Priors(ridge, lasso, signed), start, ranking=_RANKING)
