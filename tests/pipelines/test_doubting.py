import json

import numpy as np
import pytest

from reasoner import Reasoner, ReasonerError
from reasoner.evaluation.corruptions import distinct_triples
from reasoner.pipelines.judging import doubting
from reasoner.pipelines.judging.signals import FoldLearning
from tests.command import run
from tests.generators import graph_of

RIGHT = [(f"city{at}", "in", f"land{at % 3}") for at in range(6)] + [
    fact
    for at in range(36)
    for fact in (
        (f"p{at}", "lives", f"city{at // 2 % 6}"),
        (f"p{at}", "citizen", f"land{at // 2 % 3}"),
        (f"p{at}", "spouse", f"p{at ^ 1}"),
    )
]
WRONG = [
    ("p0", "citizen", "land1"),
    ("city2", "lives", "p5"),
    ("p3", "spouse", "p14"),
    ("p9", "spouse", "p9"),
]


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr("reasoner.pipelines.judging.signals._EPOCHS", 0)
    monkeypatch.setattr("reasoner.pipelines.judging.signals._FEWEST_STEPS", 3)
    monkeypatch.setattr(doubting, "_FEWEST_DRAWS", 200)


def test_wrong_facts_come_first_with_no_trained_model_and_verdicts_settle_them(tmp_path):
    accepted, rejected = ("p20", "spouse", "p30"), ("land1", "citizen", "p7")
    with Reasoner.open(tmp_path) as kg:
        kg.load([*RIGHT, *WRONG, accepted, rejected, (*RIGHT[0], 1, "valid"), ("p1", "in", "p2", 1, "test")])
        kg.accept(*accepted)
        kg.reject(*rejected)
        result = run("doubt", "--top", 0, "--explain", "-w", tmp_path)
        again = kg.doubt(relation="spouse", top=3)
    found = [json.loads(line) for line in result.stdout.splitlines()]
    triples = [tuple(each["names"]) for each in found]
    assert sorted(triples) == sorted(RIGHT + WRONG)
    assert set(WRONG) <= set(triples[:10])
    assert found[0]["score"] < 0.5 < found[len(found) // 5]["score"]
    assert {each["known"] for each in found} == {True}
    assert "Doubting: 100%" in result.stderr
    spouses = [(*each["names"], each["score"]) for each in found if each["relation"] == "spouse"]
    assert [(*each.names, each.score) for each in again] == spouses[:3]
    paths = [
        (triple, [(step["head"], step["relation"], step["tail"]) for step in reason.get("path", ())])
        for triple, each in zip(triples, found, strict=True)
        for reason in each["evidence"]
    ]
    assert (("p0", "spouse", "p1"), [("p1", "spouse", "p0")]) in paths
    assert not any(triple in path for triple, path in paths)


@pytest.mark.parametrize("fact", [*WRONG[::3], ("p4", "spouse", "p5")], ids=" ".join)
def test_the_signals_for_a_fact_are_the_same_whether_or_not_it_is_stored(fact):
    whole = graph_of(*RIGHT, *WRONG)
    seen = whole.without(graph_of(fact))
    triple = distinct_triples(whole.without(seen))
    stored, missing = (
        FoldLearning(each, 0, "cpu").signals(seen, triple, np.inf, lambda _: None)[0]
        for each in (whole, seen)
    )
    np.testing.assert_equal(stored, missing)


def test_no_fact_is_judged_by_what_learned_from_it_even_when_time_is_short(monkeypatch):
    graph, judged, signals = (
        graph_of(*RIGHT, *((*each, 1, 1) for each in RIGHT[::2])),
        [],
        FoldLearning.signals,
    )

    def watched(self, seen, triples, *rest):
        assert not seen.states(doubting.as_facts(triples)).any()
        judged.extend(triples[graph.states(doubting.as_facts(triples))].tolist())
        return signals(self, seen, triples, *rest)

    monkeypatch.setattr(FoldLearning, "signals", watched)
    support = doubting.cross_fitted(graph, doubting.DoubtOptions(minutes=1e-9), "cpu", lambda _: None)
    assert sorted(judged) == sorted(support.triples.tolist())
    assert not support.finished


def test_a_few_facts_cannot_judge_each_other(tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(RIGHT[:5])
        with pytest.raises(ReasonerError, match="there are 5"):
            kg.doubt()
        with pytest.raises(ReasonerError, match="too small"):
            kg.bench_doubt()


def test_the_benchmark_plants_wrong_facts_in_a_copy_and_finds_them(tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(RIGHT)
        report = json.loads(run("bench", "doubt", "--json", "-w", tmp_path).stdout)
        assert (report["facts"], report["wrong"], report["top"]) == (kg.graph.size, 2, 2)
    assert report["auc"] > 0.9
