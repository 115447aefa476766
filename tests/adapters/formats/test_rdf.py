import pytest

from reasoner import InputError, Reasoner
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from tests.contents import triples_of, types_of

PREFIXES = """@prefix : <http://e.org/> .
@prefix other: <http://other.org/terms#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


@pytest.fixture
def turtle(tmp_path):
    def write(text, name="graph.ttl"):
        (tmp_path / name).write_text(PREFIXES + text, encoding="utf-8")
        return tmp_path / name

    return write


def test_iris_give_facts_types_and_labels_and_other_literals_are_counted(turtle):
    path = turtle(':ada :knows :bob ; a :Person ; :age 36 ; rdfs:label "Ada"@en, "Ада"@ru .')
    graph, skipped = read_inputs([path], ReadOptions())
    assert triples_of(graph) == {("http://e.org/ada", "http://e.org/knows", "http://e.org/bob")}
    assert types_of(graph) == {("http://e.org/ada", "Person")}
    assert [graph.entities.name(0), graph.entities.name(1), graph.relations.name(0)] == [
        "Ada",
        "bob",
        "knows",
    ]
    assert skipped == {"statements about literals": 1}


def test_types_that_end_in_the_same_word_stay_apart(turtle):
    graph = read_graph(turtle(":a a :Bank . :b a other:Bank ."))
    assert set(graph.types) == {"http://e.org/Bank", "http://other.org/terms#Bank"}


def test_blank_nodes_load_once_and_are_not_shared_between_files(turtle, tmp_path):
    first, second = turtle(":a :r _:x . _:x :r [] ."), turtle(":b :r _:x .", "second.ttl")
    with Reasoner.open(tmp_path / "w") as kg:
        assert [kg.load(each).added.entities for each in (first, first, second)] == [3, 0, 2]


def test_the_last_word_of_an_iri_never_replaces_a_stored_label(turtle, tmp_path):
    with Reasoner.open(tmp_path / "w") as kg:
        kg.load(turtle(':q1 :r :q2 ; rdfs:label "Ada" .'))
        kg.load(turtle(":q1 :r :q3 ."))
        assert kg.graph.entities.labels["http://e.org/q1"] == "Ada"


def test_bad_syntax_is_named_by_its_line(turtle, tmp_path):
    with pytest.raises(InputError, match="line 5: this is not valid turtle"):
        read_graph(turtle(":a :r :b .\n:a :r missing:b ."))
    (tmp_path / "graph.nt").write_text("<urn:a> <urn:r> <urn:b> .\r\n\r\n<urn:a> <urn:r> .\r\n")
    with pytest.raises(InputError, match="line 3: this is not valid ntriples"):
        read_graph(tmp_path / "graph.nt")
