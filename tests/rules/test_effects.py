from random import Random

import numpy as np
import pytest
from scipy import optimize, sparse

from reasoner.rules import mine
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.plans import Plans
from reasoner.rules.grounding.scoring import POOLS, pool_of, pooled
from reasoner.rules.grounding.search import Limits, ground
from reasoner.rules.mining.constants import ConstantSearch
from reasoner.rules.mining.effects import Effects
from tests.generators import graph_of, random_graph


@pytest.mark.parametrize("seed", range(3))
def test_the_score_that_is_fitted_is_the_one_that_predicts_and_has_its_gradient(seed):
    edges, random = Edges(random_graph(Random(seed), facts=60)), np.random.default_rng(seed)
    rules = ConstantSearch(edges, np.arange(2), True).find(0, 100, 2, 0)
    (found,) = ground(edges, Plans.of(rules.clauses, edges), np.arange(edges.root), Limits())
    strengths = (found.truths * rules.strengths[0, found.plans], (found.pairs, found.plans))
    fired = sparse.csr_array(strengths, (len(found.tails), len(rules.clauses)))
    effects = Effects(rules.clauses, fired, random.permutation(POOLS) * 1.0)
    values = random.normal(0, 0.2, len(effects.ridge))

    scores, pullback = effects.scores(values)
    weights = effects.factors(values) * rules.strengths
    pools = np.array(list(map(pool_of, rules.clauses)))
    assert scores == pytest.approx(pooled(found, weights, pools, "truth").sum(axis=1))

    slopes = random.normal(size=len(scores))
    expected = optimize.approx_fprime(values, lambda at: slopes @ effects.scores(at)[0])
    assert pullback(slopes) == pytest.approx(expected, abs=1e-5)


def test_a_rule_that_owes_its_confidence_to_another_weighs_less_than_one_that_earns_it():
    """Half of those who ski speak `tongue` because they live in `land`. Half of those who sail just do."""
    facts = []
    for number in range(1200):
        name, group, even = f"p{number}", number % 6, number // 6 % 2 == 0
        facts += [(name, "hobby", ("ski", "sail", *"abcd")[group])]
        facts += [(name, "lives_in", "land" if group == 0 and even else f"other{number % 7}")]
        facts += [(name, "speaks", "tongue" if group < 2 and even else f"tongue{number % 11}")]
    rules = mine(graph_of(*facts), relation="speaks", max_length=1, rounds=2)
    by_text = {str(rule): rule for rule in rules}
    ski, sail = (by_text[f"speaks(X,tongue) <= hobby(X,{hobby})"] for hobby in ("ski", "sail"))
    assert ski.confidence == pytest.approx(sail.confidence, abs=0.01)
    assert ski.weight < 0.7 * sail.weight
