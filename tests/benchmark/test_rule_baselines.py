"""LTN, NMLN and LogiRE, on planted cases."""

from math import exp, sqrt

import numpy as np
import pytest
import torch
from scipy import sparse

from reasoner.benchmark.rules.baselines import logire, ltn, nmln
from reasoner.benchmark.rules.baselines.grounder import Grounder
from reasoner.benchmark.rules.baselines.perceptron import Patterns
from reasoner.benchmark.rules.f1 import scores_of
from reasoner.graph import GraphBuilder
from reasoner.graph.paths import Link
from reasoner.rules import MiningOptions
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.mining.generator import Generator
from tests.generators import graph_of


def scores(learn, cases, **options):
    """Plant twenty pairs for each case, a head's type and the pair's relations, and score `r` for one."""
    builder = GraphBuilder()
    for case, (kind, relations) in enumerate(cases):
        for copy in range(20):
            for relation in relations:
                builder.add_fact(f"h{case}.{copy}", relation, f"t{case}.{copy}")
            builder.add_type(f"h{case}.{copy}", kind)
    graph = builder.build()
    learned = learn(graph, MiningOptions(relation=["r"], features="truth", **options))
    found = scores_of(learned.predict(graph.select(graph.facts.relation != graph.relations.index("r"))))
    return [found.get((f"h{case}.0", "r", f"t{case}.0"), 0) for case in range(len(cases))]


@pytest.mark.parametrize(("features", "worth"), [("truth", 1), ("counts", 2)])
def test_a_body_has_the_truth_of_its_best_path(features, worth):
    graph = graph_of(("a", "p", "b", 0.5), ("b", "q", "d", 0.5), ("a", "p", "c"), ("c", "q", "d", 0.75))
    bodies = [(Link("p"), Link("q")), (Link("q"), Link("p"))]
    pairs = Grounder(Edges(graph), features).pairs("p", bodies)
    assert [graph.entities.ids[each] for each in (*pairs.heads, *pairs.tails)] == ["a", "d"]
    assert pairs.truths.toarray().tolist() == [[0.75 * worth, 0]]


def test_ltns_satisfaction_is_as_worked_out_by_hand():
    patterns = Patterns(torch.tensor([[1.0], [0.5]]), torch.tensor([1.0, 0.0]), torch.tensor([0.0, 3.0]))
    facts, others, rule = 0.2**2, 0.4**2, (0.2**2 + 3 * (0.5 * 0.6) ** 2) / 4
    expected = 1 - sqrt((facts + others + rule) / 3)
    assert ltn.satisfaction(torch.tensor([0.8, 0.4]), patterns).item() == pytest.approx(expected, abs=1e-4)


def test_ltn_weighs_its_rules_against_the_labels():
    """Of the pairs that only `b` connects, the labels say no and the rule says yes: 2 parts to 1."""
    fact, other = scores(ltn.learn, [("x", "abr"), ("x", "b")])
    assert fact > 0.95
    assert other == pytest.approx(1 / 3, abs=0.05)


def test_nmln_learns_what_no_weighted_sum_of_rules_can():
    """Each of three relations implies the fact when it is alone, and so do all together, but no two do."""
    cases = [("x", relations) for relations in ("ar", "br", "cr", "abcr", "ab", "ac", "bc")]
    assert scores(nmln.learn, cases) == pytest.approx([1, 1, 1, 1, 0, 0, 0], abs=0.1)


def test_logires_posterior_is_as_worked_out_by_hand():
    extractor = logire.Extractor(np.arange(2), np.array([4.0, 6.0]), bias=-1.0)
    truths, labels = sparse.csr_array([[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]]), np.array([True, False, False])
    right, wrong = exp(2) / (exp(2) + 3), 1 / (1 + 3 * exp(-1))
    assert extractor.posterior(np.array([1, 3]), truths, labels)[0] == pytest.approx((right + wrong) / 2)


def test_logire_fits_each_context_apart_and_moves_its_generator_towards_the_rule_that_decides(monkeypatch):
    """Both bodies connect every fact, so path statistics cannot tell that `a` decides for x and `b` for y."""
    lessons, learn = [], Generator.learn
    monkeypatch.setattr(
        Generator, "learn", lambda self, fitted: lessons.append(fitted) or learn(self, fitted)
    )
    cases = [("x", "abr"), ("x", "b"), ("y", "abr"), ("y", "a")]
    assert scores(logire.learn, cases, rounds=2) == pytest.approx([1, 0, 1, 0], abs=0.1)
    (lesson,), a, b = lessons, (Link("a"),), (Link("b"),)
    x, y = (lesson["r"].rewards[kind, None] for kind in "xy")
    assert x[a] > x[b]
    assert y[a] < y[b]
