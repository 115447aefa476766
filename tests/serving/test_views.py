"""Examples and drawings, on graphs of any shape."""

from itertools import combinations
from random import Random

import pytest

from reasoner import Reasoner
from reasoner.logic.results.wording import as_verb
from reasoner.pipelines.asking import one_hop
from reasoner.pipelines.exploring.entities import profile
from reasoner.pipelines.exploring.examples import examples_of
from reasoner.server.views.explanations import explained
from reasoner.server.views.maps import neighbourhood, schema_diagram
from tests.generators import graph_of, random_graph


def assert_legible(diagram):
    boxes = [*diagram.nodes, *diagram.links]
    for box in boxes:
        assert box.width / 2 <= box.x <= diagram.width - box.width / 2
        assert 14 <= box.y <= diagram.height - 14
    for one, other in combinations(boxes, 2):
        assert abs(one.x - other.x) >= (one.width + other.width) / 2 or abs(one.y - other.y) >= 28


@pytest.mark.parametrize("seed", range(12))
def test_examples_have_known_answers_and_drawings_show_stored_facts_apart(seed, tmp_path):
    random = Random(seed)
    sizes = random.choice([(1, 1, 1), (3, 2, 2), (6, 2, 14), (40, 12, 300)])
    with Reasoner.open(tmp_path) as kg:
        kg.load(random_graph(random, *sizes, properties=True))
        graph, stored = kg.graph, kg.graph.asserted()
        for example in examples_of(graph):
            (answer,) = kg.ask(example.query, known=True, top=1)
            assert_legible(explained(answer, graph).diagram)
    facts = {
        (graph.entities.name(h), graph.relations.name(r), graph.entities.name(t))
        for h, r, t in zip(stored.facts.head, stored.facts.relation, stored.facts.tail, strict=True)
    }
    drawn = neighbourhood(graph, 0, random.choices(range(sizes[0]), k=3))
    ends = [each.entity for each in drawn.nodes]
    shown = {
        (ends[h], link.name, ends[t]) for link in drawn.links for h in link.sources for t in link.targets
    }
    assert {each for each in shown if None not in each} <= facts
    assert profile(graph, 0).facts == sum((head == "e0") + (tail == "e0") for head, _, tail in facts)
    assert_legible(drawn)
    assert_legible(schema_diagram(graph))


def test_an_untyped_graph_gets_kinds_from_the_entities_that_relations_share():
    facts = [(person, "works_at", "Acme") for person in "abc"] + [("a", "knows", "b"), ("Acme", "in", "Oslo")]
    diagram = schema_diagram(graph_of(*facts))
    drawn = {
        (diagram.nodes[e.sources[0]].name, e.name, diagram.nodes[e.targets[0]].name) for e in diagram.links
    }
    assert drawn == {
        ("like a", "works at", "like Acme"),
        ("like a", "knows", "like a"),
        ("like Acme", "in", "like Oslo"),
    }


def test_relations_read_as_verbs():
    names = ["ACTED_IN", "worksFor", "part_of", "in_country", "consists_of", "is_part_of", "P31", "Knows"]
    wanted = [
        "acted in",
        "works for",
        "is part of",
        "is in country",
        "consists of",
        "is part of",
        "p31",
        "Knows",
    ]
    assert list(map(as_verb, names)) == wanted


def test_only_one_step_from_an_entity_counts_as_one_hop():
    others = [
        "?x : r+(a, ?x)",
        "?x : r(?y, ?x)",
        "?x : r(?x, ?x)",
        ": r(a, b)",
        "count(?x) : r(a, ?x)",
        "?x : r(a,",
    ]
    assert [bool(one_hop(each)) for each in ["?x : r(a, ?x)", "?x : r(?x, a)", *others]] == [True] * 2 + [
        False
    ] * 6
