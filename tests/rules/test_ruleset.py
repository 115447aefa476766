import numpy as np
import pytest

from reasoner.graph import Split
from reasoner.rules import RuleSet, mine
from tests.generators import graph_of
from tests.rules.worlds import planted

FAMILY = graph_of(
    ("ann", "mother", "bob"),
    ("ann", "parent", "bob"),
    ("ann", "mother", "cy"),
    ("di", "mother", "ed"),
    ("fay", "mother", "gus"),
    ("fay", "parent", "gus"),
    ("hal", "parent", "bob"),
    ("hal", "parent", "cy"),
    ("hal", "parent", "ed"),
)


@pytest.fixture(scope="module")
def graph():
    return planted(people=120)


@pytest.fixture(scope="module")
def rules(graph):
    return mine(graph, max_length=2, rounds=2)


def test_a_rule_of_ones_own_is_measured_as_worked_out_by_hand():
    rules = RuleSet().rescore(FAMILY).add("Parent(P,C) <= mother(P,C)")
    (rule,) = rules
    assert (rule.support, rule.head_coverage, rule.confidence, rule.pca_confidence) == (
        2,
        2 / 5,
        2 / 4,
        2 / 3,
    )
    assert sorted(rule.examples()) == [("ann", "bob"), ("fay", "gus")]
    assert sorted(rule.counter_examples()) == [("ann", "cy"), ("di", "ed")]
    assert [(p.head, p.tail, round(p.score, 3)) for p in rules.apply()] == [
        ("ann", "cy", 0.5),
        ("di", "ed", 0.5),
    ]


def test_rules_are_rescored_and_applied_on_another_graph_by_identifier():
    other = graph_of(("x", "parent", "y"), ("u", "mother", "v", 0.5), ("x", "mother", "y"))
    rules = RuleSet().rescore(FAMILY).add("parent(X,Y) <= mother(X,Y)")
    assert rules.rescore(other)[0].measures[:4] == (1, 2, 1, 1)
    (prediction,) = rules.apply(other)
    assert (prediction.head, prediction.tail, round(prediction.score, 3)) == ("u", "v", 0.25)


def test_sparse_dense_and_pairwise_truths_agree_and_stored_facts_stand(graph, rules):
    train = graph.only(Split.TRAIN)
    atoms, everyone = rules.atoms(train), np.arange(len(graph.entities))
    for relation in range(2 * len(graph.relations)):
        dense, rows = atoms.dense(relation, everyone), atoms.rows(relation, everyone)
        listed = rows.dense(len(everyone))
        assert np.where(listed > 0, listed == dense, dense <= rows.rest[:, None]).all()
        heads, tails = np.random.default_rng(0).choice(everyone, (2, 3000))
        assert (atoms.truth(relation, heads, tails) == dense[heads, tails]).all()
        assert ((dense == 1).sum(axis=1) == train.adjacency.degrees(relation, everyone)).all()
        assert dense == pytest.approx(atoms.dense(relation ^ 1, everyone).T)


def test_the_top_predictions_are_the_first_of_all(rules):
    assert [p.score for p in rules.apply(top=7)] == [p.score for p in rules.apply(top=0)[:7]]


def test_a_saved_set_comes_back_whole(graph, rules, tmp_path):
    rules.save(tmp_path / "r")
    loaded = RuleSet.load(tmp_path / "r", graph)
    assert (list(loaded), loaded.history, loaded.apply()) == (list(rules), rules.history, rules.apply())
    assert loaded.unseen(graph).size == graph.only(Split.TEST).size


def test_rules_are_filtered_sorted_and_framed(rules):
    frame = rules.filter(relation="TAXED_IN", min_support=3, min_confidence=0.2).sorted("support").to_frame()
    assert set(frame.relation) == {"taxed_in"}
    assert frame.support.is_monotonic_decreasing
    assert (frame.support.min() >= 3, frame.confidence.min() >= 0.2) == (True, True)


def test_the_heat_map_shows_each_body_hot_in_its_own_context(rules):
    axes = rules.heat_map("taxed_in", top=2).axes[0]
    columns = [label.get_text() for label in axes.get_xticklabels()]
    cells = zip(axes.get_yticklabels(), axes.images[0].get_array(), strict=True)
    assert {label.get_text(): columns[row.argmax()] for label, row in cells} == {
        "taxed_in(X,Y) <= home(X,A), in(A,Y)": "Person → Place",
        "taxed_in(X,Y) <= office(X,A), in(A,Y)": "Firm → Place",
    }


@pytest.mark.parametrize("format", ["anyburl", "amie"])
def test_other_miners_formats_keep_every_rule_and_its_counts(rules, format, tmp_path):
    odd = graph_of(("?a", "is  in", "X"), ("=>", "is  in", 'a\t"b'), ("?a", "r", "=>"))
    own = RuleSet().rescore(odd).add('r(X,"=>") <= "is  in"(X,"X")', 'r("?a",Y) <= "is  in"(Y,"a\\t\\"b")')
    for each in (rules, own):
        each.save(tmp_path / "r", format)
        assert [(r.clause.head, r.clause.body, r.measures[:2]) for r in RuleSet.load(tmp_path / "r")] == [
            (r.clause.head, r.clause.atoms, r.measures[:2]) for r in each
        ]
