"""A load into a graph that has names and facts already."""

import pytest

from reasoner import InputError, QueryError, Reasoner, read_graph
from tests.contents import facts_of, triples_of, types_of
from tests.generators import graph_of

NUMBERED = [("0", "0", "1"), ("2", "0", "3"), ("1", "1", "3")]


@pytest.fixture
def kg(tmp_path, file):
    with Reasoner.open(tmp_path / "workspace") as kg:
        labels = file("P1,psoriasis\nP2,cold\nP3,cold\nR1,treats\n", "labels.csv")
        kg.load([("D1", "R1", "P1"), ("D2", "R1", "P2"), ("D2", "R1", "P3")], labels=labels)
        yield kg


def answers(kg, query):
    return sorted(each.ids[0] for each in kg.ask(query, known=True))


@pytest.mark.parametrize("name", ["psoriasis", "Psoriasis"])
def test_a_name_that_hides_a_label_gets_a_warning_at_the_load_and_in_a_query(kg, name, warnings):
    kg.load([("D3", "R1", name)])
    assert answers(kg, f"?x : treats(?x, {name})") == ["D3"]
    at_load, in_query = warnings()
    assert f'"{name}" is the label of "P1". If they mean the same, use --match-labels' in at_load
    assert 'is also the label of "P1"' in in_query


def test_labels_are_matched_on_request(kg, file, warnings):
    rows = [("D3", "treats", "Psoriasis", 0.5), ("D3", "R1", "P1", 0.75), ("D3", "treats", "gout")]
    added = kg.load(rows, types=file("psoriasis,Disease\n"), match_labels=True).added
    assert (added.entities, added.relations, added.facts) == (2, 0, 2)
    assert ("D3", "R1", "P1", 0.75, "train", None) in facts_of(kg.graph)
    assert types_of(kg.graph) == {("P1", "Disease")}
    assert (answers(kg, "?x : treats(?x, psoriasis)"), warnings()) == (["D1", "D3"], [])


def test_a_column_of_one_types_keys_may_hold_its_labels(kg, file):
    kg.load(properties=file("id,name\n1,cold\n"), node_type="Song")
    kg.load([("D1", "cold")], relation="likes", tail_type="Song", match_labels=True)
    assert answers(kg, "?x : likes(D1, ?x)") == ["Song:1"]


def test_a_label_of_two_entities_is_not_matched(kg):
    with pytest.raises(InputError, match='"cold" is the label of "P2" and "P3"'):
        kg.load([("D3", "R1", "cold")], match_labels=True)
    assert "D3" not in kg.graph.entities


def test_an_identifier_is_never_matched_and_labels_of_the_same_load_are(file):
    labels = file("a,b\nb,Bob\nc,Cy\n", "labels.csv")
    graph = read_graph([("a", "r", "b"), ("c", "r", "a"), ("Cy", "r", "b")], labels=labels, match_labels=True)
    assert triples_of(graph) == {("a", "r", "b"), ("c", "r", "a"), ("c", "r", "b")}


def test_a_bare_key_is_a_name_where_only_one_type_has_it(kg, warnings):
    kg.load([(1, 1), (2, 1)], relation="from", head_type="Product", tail_type="Supplier")
    assert answers(kg, '?x : "from"(2, ?x)') == ["Supplier:1"]
    with pytest.raises(QueryError, match='ambiguous; use an identifier: "Product:1", "Supplier:1"'):
        kg.ask('?x : "from"(1, ?x)')
    kg.load([(2, "R1", "P1")])
    assert '"2" is the key of "Product:2"' in warnings()[0]


def test_a_node_table_that_renames_a_stored_entity_gets_a_warning_and_a_table_of_labels_does_not(
    kg, file, warnings
):
    kg.load(labels=file("P1,eczema\n", "labels.csv"))
    kg.load(file("id,name\nP1,Paris\nP2,cold\n"))
    (warning,) = warnings()
    assert '"P1" is "eczema" and "Paris". If' in warning


def test_an_id_saved_as_a_float_beside_its_integer_gets_a_warning(file, warnings):
    read_graph(file("1,manages,2.0\n2,manages,3.0\n"))
    assert '"2.0" is not "2".' in warnings()[0]


@pytest.mark.parametrize(
    ("content", "entities", "relations"),
    [
        ("0,Ava\n1,Bru\n2,Cor\n", {"0": "Ava", "1": "Bru", "2": "Cor"}, {}),
        ("entity,label\n0,Ava\n1,Bru\n", {"0": "Ava", "1": "Bru"}, {}),
        ("relation_id,relation_name\n0,in\n1,near\n", {}, {"0": "in", "1": "near"}),
    ],
)
def test_numbered_labels_name_entities_or_relations_and_never_both(file, content, entities, relations):
    graph = read_graph(NUMBERED, labels=file(content))
    assert (graph.entities.labels, graph.relations.labels) == (entities, relations)


def test_numbered_labels_that_fit_the_relations_exactly_need_a_header(file):
    with pytest.raises(InputError, match="entity,label or relation,label"):
        read_graph(NUMBERED, labels=file("0,in\n1,near\n"))


def test_numbers_that_do_not_clash_name_both_kinds(file):
    graph = read_graph([("0", "9", "1")], labels=file("0,Ava\n9,in\n"))
    assert (graph.entities.labels, graph.relations.labels) == ({"0": "Ava"}, {"9": "in"})


def test_labels_that_name_nothing_get_a_warning(file, warnings):
    read_graph([("a", "r", "b")], labels=file("Ada,a\nBob,b\n"))
    assert "labels nothing" in warnings()[0]


@pytest.mark.parametrize("order", [("train", "test"), ("test", "train")])
def test_test_facts_that_are_training_facts_are_counted_whichever_came_first(kg, order, warnings):
    ring = [(f"n{at}", "next", f"n{at + 1}") for at in range(9)]
    for split in order:
        kg.load({"train": ring[1:], "test": ring[:4]}[split], split=split)
    kg.load([("x", "next", "y")])
    assert warnings() == ["3 of the 4 test facts are also training facts, so they are not held out."]


def test_the_overlap_within_one_load_is_counted(warnings):
    read_graph(graph_of(("a", "r", "b"), ("a", "r", "b", 1, 1), ("b", "r", "c", 1, 1), ("c", "r", "d", 1, 2)))
    assert warnings() == ["1 of the 2 valid facts are also training facts, so they are not held out."]
