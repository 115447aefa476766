import gzip

import pytest
import rdflib

from reasoner import InputError, Reasoner
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from tests.contents import contents, properties_of, triples_of, types_of

PREFIXES = """@prefix : <http://e.org/> .
@prefix other: <http://other.org/terms#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
XML = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:">
<rdf:Description rdf:about="urn:a">
{}
</rdf:Description></rdf:RDF>"""
BOMB = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(9))


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_inputs([tmp_path / name], ReadOptions())

    return write_and_read


@pytest.fixture
def turtle(tmp_path):
    def write(text, name="graph.ttl"):
        (tmp_path / name).write_text(PREFIXES + text, encoding="utf-8")
        return tmp_path / name

    return write


def test_iris_give_facts_types_and_labels_and_other_literals_are_properties(turtle):
    path = turtle(':ada :knows :bob ; a :Person ; :age 36 ; rdfs:label "Ada"@en, "Ада"@ru .')
    graph, skipped, [account] = read_inputs([path], ReadOptions())
    assert triples_of(graph) == {("http://e.org/ada", "http://e.org/knows", "http://e.org/bob")}
    assert types_of(graph) == {("http://e.org/ada", "Person")}
    assert [graph.entities.name(0), graph.entities.name(1), graph.relations.name(0)] == [
        "Ada",
        "bob",
        "knows",
    ]
    assert (account.format, list(account.properties), account.left_out, skipped) == (
        "Turtle",
        ["age"],
        [],
        {},
    )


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


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        *(("g.nt", "nt"), ("g.nq.gz", "nquads"), ("g.trig", "trig"), ("g.n3", "n3"), ("g.owl", "turtle")),
        *(("g.rdf", "xml"), ("g.OWL", "pretty-xml"), ("g.xml.gz", "xml")),
        *(("g.jsonld", "json-ld"), ("g.json", "json-ld")),
    ],
)
def test_every_syntax_gives_the_same_graph(turtle, read, name, syntax):
    path = turtle(':ada :knows :zoë ; a :Person ; :age 36 ; rdfs:label "A & <B>\\n"@en . :zoë :likes :ada .')
    source = rdflib.Dataset() if syntax in ("nquads", "trig") else rdflib.Graph()
    source.parse(path)
    content = source.serialize(format=syntax, encoding="utf-8")
    graph, skipped, _ = read(name, gzip.compress(content) if name.endswith(".gz") else content)
    assert contents(graph) == contents(read_graph(path))
    assert (properties_of(graph), skipped) == ({"http://e.org/ada": [("age", "36")]}, {})


@pytest.mark.parametrize(
    ("name", "text", "fact"),
    [
        ("g.nt", "<a><p><o>.", ("a", "p", "o")),
        ("g.nt", "\ufeff# note\r<urn:a\u00a0b> <urn:p> <urn:o> .\r", ("urn:a\u00a0b", "urn:p", "urn:o")),
        ("g.nt", "<urn:a b> <urn:p> <urn:5%|{x}> .", ("urn:a b", "urn:p", "urn:5%|{x}")),
        ("g.nt", '<urn:a> <urn:p> "C:\\my" .\n<urn:a> <urn:p> <urn:o> .', ("urn:a", "urn:p", "urn:o")),
        ("g.ttl", "<a%20b> <#p> <../o> .", ("a b", "#p", "o")),
        ("g.ttl", "PREFIX d: <urn:>\nd:1999–2000 d:p d:-o. # <", ("urn:1999–2000", "urn:p", "urn:-o")),
        ("g.jsonld", '{"@id": "a", "p": {"@id": "o"}}', ("a", "p", "o")),
        (
            "g.rdf",
            f"<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE r [<!ENTITY u 'urn:'>]>{XML}".format(
                '<p rdf:resource="&u;é"/>'
            ).encode("latin-1"),
            ("urn:a", "urn:p", "urn:é"),
        ),
    ],
    ids=["tight", "no-break", "loose-iri", "backslash", "relative", "dash", "no-context", "entities"],
)
def test_unusual_and_slightly_invalid_files_load(read, name, text, fact):
    assert triples_of(read(name, text).graph) == {fact}


def test_any_name_of_a_blank_node_and_any_date_load(read):
    date = '"-0044-03-15"^^<http://www.w3.org/2001/XMLSchema#date>'
    graph, skipped, _ = read("g.nt", f"_:é <urn:p> _:a:b .\n_:é <urn:born> {date} .\n")
    assert (len(graph.entities), skipped, list(graph.properties["born"].items())) == (
        2,
        {},
        [(0, "-0044-03-15")],
    )


def test_blank_nodes_keep_the_names_that_workspaces_already_store(turtle):
    when = '"2020-01-01T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
    graph = read_graph(
        turtle(f':a :p :b, [ :q :c ] ; :p [ :q :d ; :n 1e3, {when} ] ; :r ( "x" [ :q :e ] ) .')
    )
    assert [each.removeprefix("http://e.org/") for each in graph.entities][:-1] == [
        *("_:734845b0-0", "c", "a", "b", "_:734845b0-1", "d", "_:734845b0-2", "e"),
        *("_:734845b0-3", "_:734845b0-4"),
    ]
    assert graph.facts.head.tolist() == [0, 2, 2, 4, 2, 6, 8, 9, 9, 2]


def test_a_triple_in_two_named_graphs_is_one_fact(read):
    graph, skipped, [account] = read("g.trig", "<g> { <a> <p> <b> } <h> { <a> <p> <b>, <c> }")
    assert (len(graph.facts), len(graph.documents), skipped) == (2, 0, {"repeated facts": 1})
    assert account.left_out == ["the names of graphs"]


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("g.ttl", "<a> <p> <b> {| <by> <c> |} . << <x> <p> <y> >> <by> <c> .", 4),
        ("g.nt", "<a> <p> <b> .\n<c> <says> <<( <x> <p> <y> )>> .", 1),
        ("g.n3", "<a> <p> <b> . <c> <says> { <x> <p> <y> } .", 2),
    ],
    ids=["annotation", "triple-term", "formula"],
)
def test_what_is_only_quoted_is_counted_and_is_no_fact(read, name, text, count):
    graph, skipped, _ = read(name, text)
    assert triples_of(graph) == {("a", "p", "b")}
    assert skipped == {"statements that quote other statements": count}


BAD = {
    "line 2: this is not valid turtle: The prefix no: has not": ("g.ttl", "<a> <r> <b> .\n<a> <r> no:b ."),
    "line 3: this is not valid ntriples": ("g.nt", "<urn:a> <urn:r> <urn:b> .\r\n\r\n<urn:a> <urn:r> .\r\n"),
    "line 1: .* lacks its closing >": ("g.nq", "<urn:a <urn:r> <urn:b> <urn:g> .\n"),
    "line 2: RDF must be UTF-8": ("g.ttl", b"\n<\xe9> <r> <b> ."),
    "line 4: this is not valid rdfxml": ("g.rdf", XML.format('\n<p rdf:resource="a" rdf:nodeID="b"/>')),
    "line 4: this XML cannot be read: no element": ("g.rdf", XML.format("")[:-10]),
    "amplification": ("g.rdf", f'<!DOCTYPE r [<!ENTITY e0 "{"x" * 999}">{BOMB}]>{XML.format("<p>&e9;</p>")}'),
    "line 3: .* from outside": (
        "g.rdf",
        f'<!DOCTYPE r [<!ENTITY e SYSTEM "g.rdf">]>{XML.format("<p>&e;</p>")}',
    ),
    "OWL/XML": ("g.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"><Declaration/></Ontology>'),
    "line 2: the context 'https://e.invalid/' is remote": ("g.json", '{\n"@context": "https://e.invalid/"}'),
    "line 2: this is not valid jsonld": ("g.jsonld", '{"@id": "a",\n"p": }'),
    "line 1: .* 500 levels": ("g.jsonld", '{"urn:p":' * 501),
    "line 3: .* 500 levels": ("g.rdf", XML.format("<p><T>" * 250)),
    "500 levels": ("g.ttl", "<a> <p> " + "<<( <a> <p> " * 501),
    "nested too deeply": ("g.ttl", "<a> <p> " + "[ <p> " * 2000 + "1" + "]" * 2000 + "."),
    "kind of file cannot be read": ("g.json", '{"nodes": []}'),
}


@pytest.mark.parametrize("problem", BAD)
def test_a_bad_file_is_explained(read, problem):
    with pytest.raises(InputError, match=problem):
        read(*BAD[problem])
