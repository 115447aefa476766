import csv
from random import Random

import pytest

from reasoner import InputError
from reasoner.adapters.formats.export import export
from reasoner.adapters.inputs import read_graph
from reasoner.graph import Split
from tests.contents import AWKWARD, awkward_graph, contents, facts_of, properties_of, triples_of, types_of
from tests.generators import graph_of, random_graph
from tests.stores import with_values


def test_a_folder_keeps_everything(tmp_path):
    for seed in range(200):
        graph = awkward_graph(Random(seed))
        export(tmp_path / str(seed), graph)
        assert contents(read_graph(tmp_path / str(seed))) == contents(graph)


@pytest.mark.parametrize("name", ["facts.tsv", "facts.csv", "facts.csv.gz"])
def test_one_table_keeps_every_fact(tmp_path, name):
    graphs = [awkward_graph(Random(seed)) for seed in range(60)]
    graphs += [graph_of((each, "r", "b")) for each in AWKWARD]
    graphs += [graph_of(("head", "relation", "tail")), graph_of(("source", "r", "object"))]
    for graph in graphs:
        export(tmp_path / name, graph)
        assert facts_of(read_graph(tmp_path / name)) == facts_of(graph)


@pytest.mark.parametrize("name", ["graph.nt", "graph.ttl"])
def test_rdf_keeps_the_facts_that_hold_and_the_types(tmp_path, name):
    for seed in range(40):
        graph = awkward_graph(Random(seed))
        export(tmp_path / name, graph)
        back = read_graph(tmp_path / name)
        assert triples_of(back) == triples_of(graph.asserted())
        # A type that is an IRI comes back as its last word.
        assert types_of(back) == {(e, each.removeprefix("http://e.org/")) for e, each in types_of(graph)}


def test_rdf_has_each_triple_once_and_only_valid_iris(tmp_path):
    fact = "http://e.org/a", "r", "http://e.org/5%"
    export(tmp_path / "graph.nt", graph_of(fact, (*fact, 1, Split.VALID)))
    assert (tmp_path / "graph.nt").read_text() == (
        "<http://e.org/a> <http://reasoner.invalid/r> <http://reasoner.invalid/http%3A%2F%2Fe.org%2F5%25> .\n"
    )
    assert triples_of(read_graph(tmp_path / "graph.nt")) == {fact}


def test_plain_facts_are_written_as_the_bare_rows_that_other_tools_expect(tmp_path):
    export(tmp_path / "out", graph_of(("a", "r", "-5.2"), ("b", "r", '5"', 1, Split.TEST)))
    written = {file.name: file.read_text() for file in (tmp_path / "out").iterdir()}
    assert written == {"train.tsv": "a\tr\t-5.2\n", "test.tsv": 'b\tr\t5"\n'}


def test_no_cell_is_a_formula_to_a_spreadsheet(tmp_path):
    export(tmp_path / "facts.csv", graph_of(("=1+1", "+cmd", "-x"), ("@sum", "\t=1", "a,=b")))
    with (tmp_path / "facts.csv").open(newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "%3D1%2B1" in cells
    assert not [cell for cell in cells if cell[0] in "=+-@\t"]


def test_what_a_format_loses_is_said(tmp_path, caplog):
    export(tmp_path / "graph.nt", graph_of(("a", "r", "b", 0.5, Split.TEST)))
    assert "leaves out the graph's splits, confidences." in caplog.text


def test_a_format_is_said_to_lose_properties_only_if_it_does(tmp_path, warnings):
    graph = random_graph(Random(0), properties=True).asserted()
    for name in ("graph.graphml", "graph.ttl"):
        export(tmp_path / name, graph)
        assert properties_of(read_graph(tmp_path / name)) == properties_of(graph)
    assert "properties" not in "".join(warnings())
    export(tmp_path / "betae", graph, "betae")
    assert "properties of entities, properties of facts." in warnings()[-1]


def test_a_folder_that_holds_anything_is_left_alone(tmp_path):
    (tmp_path / "train.tsv").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        export(tmp_path, graph_of(("a", "r", "b")), "folder")
    assert (tmp_path / "train.tsv").read_text() == "mine"


def test_an_unknown_suffix_asks_for_a_format(tmp_path):
    with pytest.raises(InputError, match="--format"):
        export(tmp_path / "graph.xlsx", graph_of())


def test_a_folder_keeps_a_lone_property(tmp_path):
    graph = with_values({"a": {"n": 7}})
    export(tmp_path / "out", graph)
    assert properties_of(read_graph(tmp_path / "out")) == properties_of(graph) != {}
