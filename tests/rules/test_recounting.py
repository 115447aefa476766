"""No count outlives the facts that it depends on, and a rejected fact counts for nothing."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from reasoner.progress import silent
from reasoner.rules import RuleSet, mine
from reasoner.rules.notation import parse
from reasoner.rules.recounting import recounted
from reasoner.rules.ruleset import from_saved, to_saved
from tests.generators import graph_of, random_graph

RULES = [
    "r0(X,Y) <= r0(Y,X)",
    "r0(X,Y) <= r1(X,A), r2(Y,A)",
    "r1(X,Y) <= r2(X,Y), A(X)",
    "r2(X,e1) <= r1(X,A)",
    "r2(X,e2) <=",
]
PEOPLE = [f"p{each}" for each in range(30)]
MUTUAL = [(a, "knows", b) for one, other in pairwise(PEOPLE) for a, b in ((one, other), (other, one))]


def counts(rules):
    return [(rule.measures, rule.lift) for rule in rules]


@pytest.mark.parametrize("seed", range(20))
def test_counting_what_has_changed_equals_counting_everything(seed):
    random = Random(seed)
    before = random_graph(random, relations=3, facts=30)
    facts = before.facts
    row = np.arange(len(facts)) == random.randrange(len(facts))
    after = [
        before.select(~row),
        replace(before, facts=replace(facts, confidence=facts.confidence * ~row)),
        replace(
            before,
            facts=replace(facts, tail=np.where(facts.relation == 1, np.roll(facts.tail, 3), facts.tail)),
        ),
        replace(before, typings=before.typings[1:]),
    ][seed % 4]
    rules = RuleSet().rescore(before).add(*RULES)
    assert recounted(to_saved(rules), before, "", silent)[1] == 0
    assert counts(recounted(to_saved(rules), after, "", silent)[0].rules) == counts(rules.rescore(after))


def test_only_the_rules_of_a_changed_relation_are_counted():
    before = random_graph(Random(0), relations=3, facts=30)
    rules = to_saved(RuleSet().rescore(before).add(*RULES))
    assert recounted(rules, before.select(before.facts.relation != 0), "", silent)[1] == 2


def test_a_rule_that_the_facts_no_longer_bear_out_is_no_longer_reliable():
    rules = mine(graph_of(*MUTUAL), max_length=1, rounds=1).filter(
        lambda rule: rule.clause == parse("knows(X,Y) <= knows(Y,X)")
    )
    one_way = graph_of(*MUTUAL[::2])
    (after,) = from_saved(recounted(to_saved(rules), one_way, "", silent)[0], one_way)
    assert rules[0].reliability > 0.9
    assert (after.support, after.reliability, after.weight) == (0, 0, rules[0].weight)


def test_mining_takes_a_rejected_fact_for_one_that_does_not_hold():
    rejected = [(one, "knows", other, 0) for one, other in zip(PEOPLE, PEOPLE[2:], strict=False)]
    plain, judged = (mine(graph_of(*facts), max_length=2, rounds=1) for facts in (MUTUAL, MUTUAL + rejected))
    assert list(plain) == list(judged) != []
