from random import Random

import numpy as np
import pytest

from reasoner import ReasonerError, Split
from reasoner.graph import UnknownNameError, Vocabulary
from reasoner.graph.arrays import numbered, order_by
from tests.contents import facts_of, triples_of
from tests.generators import graph_of, random_graph


def test_a_repeated_fact_keeps_its_highest_confidence():
    graph = graph_of(("a", "r", "b", 0.2), ("a", "r", "b", 0.7), ("a", "r", "b", 0.9, Split.TEST))
    assert graph.size == 1
    assert graph.facts.confidence.tolist() == [0.7, 0.9]
    assert graph.up_to(Split.VALID).adjacency.truths.tolist() == [0.7, 0.7]


@pytest.mark.parametrize("seed", range(10))
def test_the_index_finds_every_fact_in_both_directions_and_nothing_else(seed):
    graph = random_graph(Random(seed), facts=30)
    facts = graph.facts
    forwards = set(zip((2 * facts.relation).tolist(), facts.head.tolist(), facts.tail.tolist(), strict=True))
    expected = forwards | {(relation + 1, tail, head) for relation, head, tail in forwards}
    every = np.indices((4, 6, 6)).reshape(3, -1)
    assert set(map(tuple, every.T[graph.adjacency.locate(*every) >= 0].tolist())) == expected


def test_renumbering_goes_by_identifier_and_drops_unknown_entities():
    facts = (
        graph_of(("a", "r", "b"), ("b", "s", "c"), ("c", "r", "a")).renumbered(["c", "a"], ["s", "r"]).facts
    )
    assert (facts.head.tolist(), facts.relation.tolist(), facts.tail.tolist()) == ([0], [1], [1])


NAMES = Vocabulary(
    "entity", ["Q1", "Q2", "Q3", "Q4", "paris"], {"Q1": "Paris", "Q2": "Rome", "Q3": "Rome", "Q4": "Q1"}
)


@pytest.mark.parametrize(("name", "found"), [("Q1", 0), ("paris", 4), ("Paris", 0), ("q2", 1)])
def test_an_identifier_comes_before_a_label_and_a_label_before_another_case(name, found):
    assert NAMES.find(name) == found


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Rome", r'ambiguous.*"Q2" \(Rome\), "Q3" \(Rome\)'),
        ("Roma", 'did you mean "Rome"'),
        ("zzz", '"zzz"$'),
    ],
)
def test_a_name_that_finds_no_single_entity_says_what_to_type(name, message):
    with pytest.raises(UnknownNameError, match=message):
        NAMES.find(name)


@pytest.mark.parametrize("bound", [1, 5, 2**40, 2**63 - 1])
@pytest.mark.parametrize("rows", [0, 1, 300])
def test_the_quick_sorts_equal_numpys_own(bound, rows):
    random = np.random.default_rng(0)
    columns = random.choice(random.integers(-bound + 1, bound, 6), (3, rows))
    assert order_by(*columns).tolist() == np.lexsort(columns[::-1]).tolist()
    assert list(map(list, numbered(columns[0]))) == list(
        map(list, np.unique(columns[0], return_inverse=True))
    )


def test_facts_are_located_alike_whether_or_not_the_searches_are_sorted(monkeypatch):
    facts = random_graph(Random(0), entities=30, facts=400).adjacency
    wanted = np.random.default_rng(0).integers([[4], [30], [30]], size=(3, 5000))
    unsorted = facts.locate(*wanted)
    monkeypatch.setattr("reasoner.graph.arrays._MANY", 0)
    assert unsorted.max() > 0
    assert facts.locate(*wanted).tolist() == unsorted.tolist()


def test_splits_and_types_are_taken_by_name_and_a_wrong_name_is_refused():
    graph = random_graph(Random(0), facts=30, splits=list(Split))
    for split, name in ((Split.TRAIN, "train"), (Split.VALID, "Dev"), (Split.TEST, " TEST")):
        assert facts_of(graph.only(name)) == facts_of(graph.only(split)) != set()
        assert facts_of(graph.up_to(name)) == facts_of(graph.up_to(split))
    assert graph.members("B").tolist() == graph.members(graph.types.index("B")).tolist()
    for wrong in (graph.only, graph.up_to, graph.members):
        with pytest.raises(ReasonerError, match="trian"):
            wrong("trian")


def test_another_graphs_facts_are_taken_away_by_identifier():
    graph = graph_of(("a", "r", "b"), ("c", "s", "d"))
    assert triples_of(graph.without(graph_of(("c", "s", "d"), ("x", "r", "b")))) == {("a", "r", "b")}
