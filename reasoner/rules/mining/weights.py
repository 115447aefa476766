"""The lower level: rule weights by maximum likelihood (Eq. 14b without its Taylor approximation)."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from reasoner.errors import ReasonerError
from reasoner.graph import Floats, Mask
from reasoner.rules.mining.effects import Effects
from reasoner.rules.mining.examples import Examples


@dataclass(frozen=True, eq=False)
class Priors:
    """For each weight."""

    ridge: Floats
    lasso: Floats
    """Only for weights that are not `signed`."""
    signed: Mask

    def __getitem__(self, which: Mask) -> "Priors":
        return Priors(self.ridge[which], self.lasso[which], self.signed[which])

    def with_signed(self, ridge: Floats) -> "Priors":
        """With further weights, which may be negative."""
        more = (0, len(ridge))
        signed = np.pad(self.signed, more, constant_values=True)
        return Priors(np.append(self.ridge, ridge), np.pad(self.lasso, more), signed)


def fit_weights(
    design: sparse.csr_array,
    offsets: Floats,
    examples: Examples,
    priors: Priors,
    ranking: float,
    start: Floats,
    effects: Effects | None = None,
) -> Floats:
    """The weights that minimise the logistic loss of `offsets + design @ weights`, under the priors.

    `ranking` adds the same loss given the source: each fact against all wrong pairs of its row.
    `effects` add to the scores, and follow the weights of the design's columns in `start` and the result.
    """
    labels, queries = examples.labels, examples.queries
    weights = examples.weights * labels.sum() / max(examples.weights[labels].sum(), 1e-30)
    facts, rivals, rows = np.flatnonzero(labels), examples.in_row * ~labels, queries.max(initial=0) + 1
    # Scaling each weight by a guess at its curvature saves most of the iterations.
    bends = 0.1 * (weights * labels + 0.1 * ~labels)
    curvature = np.append((design * design).T @ bends, effects.curvature(bends) if effects else [])
    scales = 1 / np.sqrt(curvature + priors.ridge + 1)
    transposed, columns = design.T, design.shape[1]

    def objective(scaled: Floats) -> tuple[float, Floats]:
        theta = scaled * scales
        scores = offsets + design @ theta[:columns].astype(np.float32)
        if effects:
            pooled, pullback = effects.scores(theta[columns:])
            scores += pooled
        loss = (weights * (_softplus(scores) - labels * scores)).sum()
        slopes = weights * (expit(scores) - labels)
        if ranking:
            odds = rivals * np.exp(np.minimum(scores, 500))
            totals = np.bincount(queries, odds, rows) + 1e-200
            margins = np.log(totals[queries[facts]]) - scores[facts]
            loss += ranking * (weights[facts] * _softplus(margins)).sum()
            misses = ranking * weights[facts] * expit(margins)
            slopes += odds * (np.bincount(queries[facts], misses, rows) / totals)[queries]
            slopes[facts] -= misses
        loss += (theta * (priors.ridge / 2 * theta + priors.lasso)).sum()
        gradient = np.append(transposed @ slopes.astype(np.float32), pullback(slopes) if effects else [])
        return loss, (gradient + priors.ridge * theta + priors.lasso) * scales

    bounds = optimize.Bounds(np.where(priors.signed, -np.inf, 0), np.inf)
    options = {"maxiter": 60, "ftol": 1e-5}
    found = optimize.minimize(
        objective, start / scales, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    if not (np.isfinite(found.fun) and np.isfinite(found.x).all()):
        raise ReasonerError(
            "the fit of the rules' weights diverged: its loss or a weight is not a finite number"
        )
    return np.asarray(found.x * scales)


def _softplus(values: Floats) -> Floats:
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))
