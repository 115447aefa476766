"""A number that is NaN or infinite is an error, wherever it arises."""

import gzip
import json
from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest

from reasoner import InputError, ReasonerError
from reasoner.logic.facts import FactAtoms
from reasoner.rules import MiningOptions, RuleSet, mine
from reasoner.rules.mining.miner import Miner
from tests.generators import graph_of
from tests.rules.worlds import chains

GRAPH = graph_of(*chains(0, 40, 1)[0])


@pytest.fixture(scope="module")
def rules():
    return mine(GRAPH, relation="r", rounds=1)


@pytest.mark.parametrize("number", [nan, inf, -inf])
def test_a_rule_made_in_python_is_refused(rules, number):
    rule = rules[0]
    for change in ("weight", "reliability", "samples"):
        with pytest.raises(InputError, match="finite"):
            replace(rule, **{change: number})
    with pytest.raises(InputError, match="finite"):
        replace(rule, measures=rule.measures._replace(body_pairs=number))
    with pytest.raises(InputError, match="finite"):
        rules.add(str(rule), weight=number)


@pytest.mark.parametrize("number", [nan, inf])
@pytest.mark.parametrize(
    "place",
    [(0, "biases", "r", 0, 1), (0, "penalties", "r", 0), (1, 0, 4, 0), (1, 0, 5), (1, 0, 7)],
    ids=["bias", "penalty", "support", "weight", "reliability"],
)
def test_a_saved_set_is_refused_by_name(rules, place, number, tmp_path):
    path = tmp_path / "saved"
    rules.save(path)
    lines = holder = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = number
    path.write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(InputError, match=r"saved: .*finite number"):
        RuleSet.load(path)


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-inf", "1e999", "∞"])
@pytest.mark.parametrize(
    "text",
    [
        "8\t4\t0.5\tr(X,Y) <= t(X,Y)\n8\t4\t{}\tr(X,Y) <= s(X,Y)",
        "Rule\tConfidence\tSupport\n?a  s  ?b   => ?a  r  ?b\t{}\t4",
        "\n?a  s  ?b   => ?a  r  ?b\t0.1\t0.5\t{}\t4\t8\t6\t?a",
    ],
)
def test_a_confidence_in_another_miners_file_is_refused_by_line(text, number, tmp_path):
    (tmp_path / "theirs").write_text(text.format(number), encoding="utf-8")
    with pytest.raises(InputError, match=r"line 2: .*finite number"):
        RuleSet.load(tmp_path / "theirs")


@pytest.mark.filterwarnings("ignore:overflow")
def test_weights_whose_sum_overflows_are_refused():
    graph = graph_of(("a", "s", "b"), ("a", "t", "b"), ("c", "r", "d"))
    huge = RuleSet().rescore(graph).add("r(X,Y) <= s(X,Y)", "r(X,Y) <= t(X,Y)", weight=1e308)
    with pytest.raises(InputError, match="too large"):
        huge.apply()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_fit_that_diverges_is_an_error(monkeypatch):
    monkeypatch.setattr("reasoner.rules.mining.designs._RIDGE", inf)
    with pytest.raises(ReasonerError, match="diverged"):
        mine(GRAPH, relation="r", rounds=1)


def test_a_generator_that_diverges_is_an_error(monkeypatch):
    monkeypatch.setattr("reasoner.rules.mining.generator._RATE", 1e30)
    with pytest.raises(ReasonerError, match="diverged"):
        mine(GRAPH, relation="r", search="generator", rounds=1)


def test_a_model_that_rules_follow_may_not_give_nan():
    class Broken(FactAtoms):
        def rows(self, relation, heads):
            rows = super().rows(relation, heads)
            return replace(rows, truths=np.full(len(rows.truths), nan))

    with pytest.raises(ReasonerError, match="not a finite number"):
        Miner(GRAPH, MiningOptions(rounds=1), targets=GRAPH.select(np.arange(5)), scorer=Broken(GRAPH)).run()
