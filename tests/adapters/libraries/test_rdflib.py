import pytest
import rdflib

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from tests.contents import contents, properties_of, triples_of

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

TEXT = """@prefix : <http://e.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:ada a :Person ; rdfs:label "Ада"@ru, "Ada"@en ; :age 36 ; :knows :bob .
"""


def parsed(text, kind=rdflib.Graph, syntax="turtle"):
    graph = kind()
    graph.parse(data=text, format=syntax, publicID="http://reasoner.invalid/")
    return graph


@pytest.mark.parametrize("kind", [rdflib.Graph, rdflib.Dataset, rdflib.ConjunctiveGraph])
def test_a_graph_loads_as_its_file_does(tmp_path, kind):
    text = TEXT if kind is rdflib.Graph else TEXT + ":g { :bob :knows :cy } :h { :bob :knows :cy, :di }"
    (tmp_path / "graph.trig").write_text(text, encoding="utf-8")
    graph, skipped, _ = read_inputs([parsed(text, kind, "trig" if "{" in text else "turtle")], ReadOptions())
    assert contents(graph) == contents(read_graph(tmp_path / "graph.trig"))
    assert (properties_of(graph), skipped) == ({"http://e.org/ada": [("age", "36")]}, {})


def test_blank_nodes_load_once_and_are_never_crossed():
    distinct, alike = "<a> <p> [ <q> <x> ] .", "<a> <p> [ <q> [ <r> <x> ] ], [ <q> [ <r> <x> ] ] ."
    assert len(read_graph(parsed(distinct), parsed(distinct)).facts) == 2
    assert len(read_graph(same := parsed(alike), same).facts) == 6
    assert len(read_graph(parsed(alike), parsed(alike)).facts) == 12


def test_the_result_of_a_query_loads():
    source = parsed("<a> <p> <b> ; <q> 1 .")
    assert triples_of(read_graph(source.query("CONSTRUCT WHERE { ?s ?p ?o }"))) == {("a", "p", "b")}
