from functools import partial

import numpy as np
import pytest

from reasoner.adapters.inputs import read_graph
from reasoner.benchmark.rules.completion import complete, masked
from reasoner.benchmark.rules.f1 import F1, accepted, thresholds, triples
from reasoner.benchmark.rules.golden import consistency, find_golden, read_golden
from reasoner.benchmark.rules.learners import conclusions
from reasoner.benchmark.rules.method import Learned
from reasoner.benchmark.rules.refinement import Refinement
from reasoner.graph import Split
from reasoner.rules import RuleSet
from reasoner.rules.notation import as_text, parse
from tests.generators import graph_of


def test_f1_is_as_worked_out_by_hand():
    true = {("a", "in0", "b"), ("c", "in0", "d"), ("a", "vs", "b"), ("a", "other", "b")}
    f1 = F1.of({("a", "in0", "b"), ("a", "vs", "c")}, true, ["in0", "vs"])
    assert (f1.micro, f1.macro, f1.by_relation["in0"]) == pytest.approx((2 / 5, 2 / 3 / 26, 2 / 3))


def test_a_threshold_gives_the_best_f1_and_never_parts_equal_scores():
    scores = {(str(n), "r", "t"): score for n, score in enumerate([0.9, 0.8, 0.3, 0.3, 0.3, 0.3, 0.1])}
    true = set(list(scores)[:3])
    assert accepted(scores, thresholds([(scores, true)])) == set(list(scores)[:2])
    assert thresholds([(scores, true)], calibrated=True) == {"r": pytest.approx(0.8 / 2)}


def test_masking_hides_three_in_ten_of_each_document():
    graph = graph_of(*((f"{d}/{n}", "r", f"{d}/x", 1, Split.TEST, d) for d in "ab" for n in range(10)))
    kept, hidden = masked(graph, np.random.default_rng(0))
    assert np.bincount(hidden.facts.document).tolist() == [3, 3]
    assert triples(kept) == triples(graph) - triples(hidden)


def test_consistency_is_the_share_of_conclusions_that_are_there():
    facts = [("a", "head_of", "b"), ("c", "head_of", "d"), ("a", "member_of", "b")]
    assert consistency([parse("member_of(X,Y) <= head_of(X,Y)")], facts) == 0.5


def test_the_protocols_reproduce_what_is_published_about_dwie(data):
    graph, golden = read_graph(data / "dwie"), read_golden(data / "dwie" / "golden-rules.tsv")
    atlop = Refinement(graph, data / "dwie").baseline()
    assert (round(atlop.micro, 3), round(atlop.macro, 3)) == (0.751, 0.617)

    rules = RuleSet().rescore(graph).add(*map(as_text, golden))
    assert (find_golden(golden, rules, graph).found, find_golden(golden, rules[:0], graph).found) == (39, 0)
    outcome = complete(Learned(partial(conclusions, rules)), graph, golden, seed=0)
    assert outcome.consistency > outcome.consistency_before
