"""The weights of rules with constants, as a multilevel model.

    θ_j = strength_j × the factor of its pool × exp(Σ of the effects of the groups that it is in)

Most such rules are too rare to be weighed alone. Each effect has a Gaussian prior, so a rule departs from
its groups, and they from their pool, only as far as the examples bear out. The fit sees the pooled score,
and so turns down the rules that only repeat others.

The factors are fitted first, and then held. An effect is judged on its own rule's facts, so a factor that
was fitted with the effects would grow to make the most of their luck.
"""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from scipy import sparse

from reasoner.graph import Floats
from reasoner.rules.clause import Clause
from reasoner.rules.grounding.scoring import POOLS, POWER, pool_of

_LARGEST = 20
"""A bound on a sum of effects, which only a trial step of the optimiser meets."""


def _body_relation(clause: Clause) -> Hashable:
    predicate, terms = clause.body[0]
    return pool_of(clause), predicate, terms[0] in clause.head.terms


_GROUPINGS: tuple[tuple[Callable[[Clause], Hashable], float], ...] = (
    (_body_relation, 10.0),
    (lambda clause: clause.head, 20.0),
    (lambda clause: clause.body, 20.0),
    (lambda clause: clause, 40.0),
)
"""What the rules of a group share, and the ridge of its effect."""


class Effects:
    """What one relation's rules with constants add to the scores of its examples, given the effects."""

    def __init__(self, clauses: Sequence[Clause], strengths: sparse.csr_array, factors: Floats):
        """`strengths` is [pairs, clauses], with each times its truth, and `factors` is [POOLS]."""
        pools = np.array([pool_of(clause) - 1 for clause in clauses])
        groups = [_membership(list(map(shared, clauses))) for shared, _ in _GROUPINGS]
        self._factors = factors[pools]
        self._groups = sparse.hstack(groups, "csr")
        """[clauses, groups]"""
        self.ridge = np.repeat([ridge for _, ridge in _GROUPINGS], [each.shape[1] for each in groups])
        """[groups]"""
        fired = strengths.tocoo()
        powers = (fired.data * self._factors[fired.col]) ** POWER
        self._powers = sparse.csr_array(
            (powers, (fired.row * POOLS + pools[fired.col], fired.col)),
            (strengths.shape[0] * POOLS, len(clauses)),
        )
        """[pairs × POOLS, clauses] with no effects."""
        self._powers.eliminate_zeros()

    def factors(self, effects: Floats) -> Floats:
        """[clauses] what turns each rule's strength into its weight."""
        return np.asarray(self._factors * self._multipliers(effects))

    def scores(self, effects: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """[pairs] the pooled weights, and the map from a gradient in those to one in the effects."""
        gains = self._multipliers(effects) ** POWER
        sums = (self._powers @ gains).reshape(-1, POOLS)
        norms = np.power(sums, 1 / POWER, out=np.zeros_like(sums), where=sums > 0)

        def pullback(slopes: Floats) -> Floats:
            # A rule has the share of its pool's norm that it has of the sum of powers.
            rates = slopes[:, None] * norms / np.maximum(sums, np.finfo(sums.dtype).tiny)
            return np.asarray(self._groups.T @ (gains * (self._powers.T @ rates.ravel())))

        return norms @ np.ones(POOLS), pullback

    def curvature(self, of_pairs: Floats) -> Floats:
        """[groups] a guess at the loss's, from that in each pair's score."""
        scores, pullback = self.scores(np.zeros(len(self.ridge)))
        return pullback(of_pairs * scores)

    def _multipliers(self, effects: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(self._groups @ effects, _LARGEST)))


def _membership(keys: Sequence[Hashable]) -> sparse.csr_array:
    """[keys, distinct keys] 1 for each key's own."""
    numbers: dict[Hashable, int] = {}
    columns = [numbers.setdefault(key, len(numbers)) for key in keys]
    return sparse.csr_array((np.ones(len(keys)), (np.arange(len(keys)), columns)))
