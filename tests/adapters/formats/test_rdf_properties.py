from datetime import UTC, date, datetime
from random import Random

import pytest
import rdflib

from reasoner.adapters.formats.export import export
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from tests.adapters.awkward_properties import edge_values, graph_with_awkward_properties, values
from tests.contents import properties_of, triples_of
from tests.generators import random_graph

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

PREFIXES = """@prefix : <http://e.org/> . @prefix other: <http://other.org/terms#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
ADA = "http://e.org/ada"
LITERALS = {
    "36": 36,
    '"+007"^^xsd:unsignedByte': 7,
    '" -5 "^^xsd:long': -5,
    "18446744073709551616": "18446744073709551616",
    "2.50": 2.5,
    "1e3": 1000.0,
    '"3"^^xsd:float': 3.0,
    '"1"^^xsd:boolean': True,
    "false": False,
    '"1815-12-10"^^xsd:date': date(1815, 12, 10),
    '"1815-12-10+02:00"^^xsd:date': date(1815, 12, 10),
    '"2020-01-01T09:30:00.25"^^xsd:dateTime': datetime(2020, 1, 1, 9, 30, 0, 250_000),
    '"2020-01-01T01:00:00+02:00"^^xsd:dateTimeStamp': datetime(2019, 12, 31, 23, tzinfo=UTC),
    '"2019-12-31T24:00:00"^^xsd:dateTime': datetime(2020, 1, 1),
    '"1815"^^xsd:gYear': 1815,
    '"-0044"^^xsd:gYear': -44,
    '"P1D"^^xsd:duration': "P1D",
    '"5"^^:dollars': "5",
    '"36"': "36",
    '""': "",
    '"10 December 1815"': date(1815, 12, 10),
    "10, 9, 10": [9, 10],
    "2, 1.5": [1.5, 2.0],
    '"b", "a"': ["a", "b"],
    '"Londres"@fr, "Londra"@it, "London"@de, "The Smoke"@en-GB': ["The Smoke", "London", "Londres", "Londra"],
    '"Paris"@fr, "Paris"@en': "Paris",
}


@pytest.fixture
def turtle(file):
    return lambda text, name="graph.ttl": file(PREFIXES + text, name)


@pytest.mark.parametrize("syntax", [None, "object", "nt", "xml", "json-ld"])
def test_a_literal_is_a_property_of_its_datatype(turtle, file, caplog, syntax):
    source = turtle("".join(f":ada :p{at} {each} .\n" for at, each in enumerate(LITERALS)))
    source = rdflib.Graph().parse(source) if syntax else source
    if suffix := {"nt": "nt", "xml": "rdf", "json-ld": "jsonld"}.get(syntax):
        source = file(source.serialize(format=syntax), f"graph.{suffix}")
    caplog.clear()  # rdflib has its own complaints.
    found = values(read_graph(source))[ADA]
    assert {each: repr(found[f"p{at}"]) for at, each in enumerate(LITERALS)} == {
        each: repr(value) for each, value in LITERALS.items()
    }
    assert not caplog.text


def test_an_ill_typed_literal_stays_text_and_spoils_no_other(turtle, warnings):
    text = """:ada :age "old"^^xsd:int ; :born "1815-02-30"^^xsd:date ; :size "NaN"^^xsd:double .
              :bob :age 5 ; :born "0001-01-01T00:00:00+02:00"^^xsd:dateTime ."""
    graph, skipped, [account] = read_inputs([turtle(text)], ReadOptions())
    assert values(graph) == {
        ADA: {"age": "old", "born": "1815-02-30"},
        "http://e.org/bob": {"age": 5, "born": "0001-01-01T00:00:00+02:00"},
    }
    assert (skipped, list(account.properties)) == ({"literals with no value": 1}, ["age", "born"])
    assert "(3 in all), such as 'old' in 'age'" in warnings()[0]


def test_an_ambiguous_date_stays_text(turtle, warnings):
    assert values(read_graph(turtle(':ada :born "03/04/2020" .'))) == {ADA: {"born": "03/04/2020"}}
    assert "'born' stays text" in warnings()[0]


def test_predicates_that_end_in_the_same_word_stay_apart(turtle, warnings):
    graph, _, [account] = read_inputs([turtle(":ada :n 1 ; other:n 2 ; :m 3 .")], ReadOptions())
    assert values(graph) == {ADA: {"http://e.org/n": 1, "http://other.org/terms#n": 2, "m": 3}}
    assert account.columns == {"properties": "http://e.org/*"}
    assert '?x."http://e.org/n"' in warnings()[0]


def test_a_name_keeps_its_predicate_throughout_a_load(turtle):
    texts = ":ada :n 1 .", ":ada other:n 2 .", ":bob :n 3 ; other:n 4 ."
    graph = read_graph(*(turtle(text, f"{at}.ttl") for at, text in enumerate(texts)))
    assert list(values(graph).values()) == [
        {"n": 1, "http://other.org/terms#n": 2},
        {"n": 3, "http://other.org/terms#n": 4},
    ]


def test_a_label_is_no_property_and_a_comment_on_a_term_makes_no_entity(turtle):
    text = """:ada a :Person ; :knows :bob ; rdfs:label "Ada" ; :motto "Hi"@en . :cy :age 3 .
              :Person rdfs:comment "A class" . :knows rdfs:comment "A link" . :age rdfs:comment "Years" ."""
    graph, skipped, [account] = read_inputs([turtle(text)], ReadOptions())
    assert values(graph) == {ADA: {"motto": "Hi"}, "http://e.org/cy": {"age": 3}}
    assert [graph.entities.name(each) for each in range(len(graph.entities))] == ["Ada", "bob", "cy"]
    assert (skipped, account.left_out) == ({"literals about classes and predicates": 3}, ["language tags"])


def test_literals_shift_the_name_of_no_blank_node(turtle):
    graph = read_graph(turtle("_:lone :n 1 . _:x :r :ada ."))
    assert [each[-2:] for each in graph.entities] == ["-0", "da", "-1"]
    assert values(graph) == {graph.entities.ids[2]: {"n": 1}}


@pytest.mark.parametrize("name", ["graph.nt", "graph.ttl"])
def test_an_export_keeps_the_properties_of_entities_and_of_facts_that_hold(tmp_path, name):
    graphs = [random_graph(Random(seed), properties=True) for seed in range(8)]
    for graph in (*graphs, *(graph_with_awkward_properties(Random(seed)) for seed in range(20))):
        export(tmp_path / name, graph)
        back = read_graph(tmp_path / name)
        assert (properties_of(back), triples_of(back)) == (
            properties_of(graph.asserted()),
            triples_of(graph.asserted()),
        )
        assert edge_values(back) == edge_values(graph.asserted())
        assert set(back.entities) <= set(graph.entities)


def test_sparql_finds_what_an_export_holds(turtle, tmp_path, caplog):
    graph = read_graph(turtle(':ada :born "1815-12-10"^^xsd:date ; :nick "A", "B" .'))
    export(tmp_path / "entities.ttl", graph)
    assert "properties" not in caplog.text
    query = "SELECT ?nick { ?x :nick ?nick ; :born ?day FILTER (year(?day) = 1815) } ORDER BY ?nick"
    found = (
        rdflib.Graph().parse(tmp_path / "entities.ttl").query(query, initNs={"": "http://reasoner.invalid/"})
    )
    assert [str(nick) for (nick,) in found] == ["A", "B"]

    export(tmp_path / "edges.nt", graph := random_graph(Random(0), properties=True).asserted())
    parsed = rdflib.Graph().parse(tmp_path / "edges.nt")
    query = "SELECT (sum(?n) AS ?all) { [] a rdf:Statement ; rdf:predicate :r0 ; :n ?n }"
    [(total,)] = parsed.query(query, initNs={"": "http://reasoner.invalid/", "rdf": rdflib.RDF})
    of_r0 = (each for fact, edges in edge_values(graph).items() if fact[1] == "r0" for each in edges)
    assert total.value == sum(each.get("n", 0) for each in of_r0) != 0
    assert properties_of(read_graph(parsed)) == properties_of(graph)
