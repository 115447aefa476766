"""Rules that a person would learn from are listed first."""

import gzip
import json
from pathlib import Path

import pytest

from reasoner.rules import RuleSet, mine
from tests.generators import graph_of
from tests.rules.worlds import shop

FORMAT_1 = Path(__file__).parents[1] / "releases/format-1/workspace/rules/rules.rules"


def test_general_rules_come_before_narrow_ones_and_base_rates_after_both():
    rules = mine(graph_of(*shop(orders=150)), relation=["ships_to", "in_year"], max_length=2, rounds=2)
    assert str(rules[0]) == "ships_to(X,Y) <= purchased(A,X), based_in(A,Y)"

    listed = rules.add("in_year(X,1997) <= sold(A,X)", "based_in(X,Y) <= purchased(X,A), ships_to(A,Y)")
    base_rate, general = listed[:2]
    narrow = listed.filter(lambda rule: bool(rule.clause.constants), min_confidence=1)
    assert base_rate.confidence > 0.4
    assert (base_rate.lift, base_rate.merit) == pytest.approx((1, 0), abs=1e-3)
    assert general.confidence < 0.9
    assert general.merit > narrow[0].merit >= narrow[-1].merit > base_rate.merit


def test_lift_and_merit_are_as_worked_out_by_hand():
    """Each subject has one of four facts, and x is the tail of three. Chance gives a, b and e 3/4, 3/4, 0."""
    facts = [(head, "r", tail) for head, tail in ("ax", "bx", "cx", "dy")]
    graph = graph_of(*facts, *((head, "s", "x") for head in "abe"))
    (rule,) = RuleSet().rescore(graph).add("r(X,Y) <= s(X,Y)")
    wilson = (2 + 2 - 2 * (2 * 1 / 3 + 1) ** 0.5) / (3 + 4)
    assert rule.lift == pytest.approx(2 / 1.5)
    assert rule.merit == pytest.approx(wilson * (1 - 1.5 / 2) * (2 / 4) ** 0.25)


def test_a_set_from_format_1_keeps_its_order_when_sorted_or_saved_again(tmp_path):
    lines = gzip.decompress(FORMAT_1.read_bytes()).splitlines()[1:]
    rows = sorted(row for line in lines for row in json.loads(line))
    RuleSet.load(FORMAT_1).save(tmp_path / "again")
    for rules in map(RuleSet.load, (FORMAT_1, tmp_path / "again")):
        assert [rule.weight for rule in rules.sorted()] == [row[5] for row in rows]
        assert not rules._model.penalties
        assert not any(rule.reliability for rule in rules)
