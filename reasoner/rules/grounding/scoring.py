"""From the rules that fire for a pair to the pair's score.

    P(fact) = σ(bias of the context + Σ_j θ_j g_j f(paths_j) + Σ_pool (Σ_j (θ_j g_j)^p)^(1/p))

The first sum is over rules without constants, and g is the max-product truth. Rules with constants
fire by the hundred and mostly repeat each other, so each *pool* of them adds little more than its best.
"""

import numpy as np

from reasoner.graph import Floats, Ints
from reasoner.rules.clause import Clause
from reasoner.rules.grounding.search import Groundings
from reasoner.rules.model import Features
from reasoner.runtime.standalone import standalone

POOLS = 4
POWER = 4
"""Here it is taken by squaring twice, and undone by two roots."""
_PATHS = np.arange(1, 1025)
_WORTH = {"truth": np.ones(len(_PATHS)), "log-counts": 1 + np.log(_PATHS), "counts": _PATHS * 1.0}


def pool_of(clause: Clause) -> int:
    """0 without a constant in the head; else by which end has it, and whether the body has one too."""
    for end, term in enumerate(clause.head.terms):
        if isinstance(term, str):
            return 1 + 2 * end + any(isinstance(t, str) for literal in clause.body for t in literal.terms)
    return 0


def worth(paths: Ints, features: Features) -> Floats:
    """f, for up to 1024 paths."""
    return np.asarray(_WORTH[features][np.minimum(paths, len(_PATHS)) - 1])


def pooled(found: Groundings, weights: Floats, pools: Ints, features: Features) -> Floats:
    """[pairs, 1 + POOLS] the terms of the score. `weights` is [2, plans]: for plain and for marked pairs."""
    powers = np.where(pools > 0, np.square(np.square(weights)), weights)
    sums, entries = (
        np.zeros((len(found.marks), 1 + POOLS)),
        (found.pairs, found.plans, found.paths, found.truths),
    )
    _add_up(found.marks, *entries, np.ascontiguousarray(powers), pools, _WORTH[features], sums)
    return sums


@standalone
def _add_up(
    marks: Ints,
    pairs: Ints,
    plans: Ints,
    paths: Ints,
    truths: Floats,
    weights: Floats,
    pools: Ints,
    worths: Floats,
    sums: Floats,
) -> None:
    for entry in range(len(pairs)):
        pair, plan, truth = pairs[entry], plans[entry], np.float64(truths[entry])
        if not pools[plan]:
            truth *= worths[min(paths[entry], len(worths)) - 1]
        elif truth < 1:
            truth **= POWER
        sums[pair, pools[plan]] += weights[min(marks[pair], 1), plan] * truth
    for pair in range(len(sums)):
        for pool in range(1, 1 + POOLS):
            if sums[pair, pool] > 0:
                sums[pair, pool] = np.sqrt(np.sqrt(sums[pair, pool]))
