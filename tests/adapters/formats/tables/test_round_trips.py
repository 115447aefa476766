"""Properties come back from tables, folders and frames exactly as they were."""

from random import Random

import pytest

from reasoner import read_graph
from reasoner.adapters.formats.export import export
from reasoner.adapters.libraries.pandas import entity_frame, to_pandas
from reasoner.graph import GraphBuilder, Split
from reasoner.streams import LINE_LIMIT
from tests.contents import awkwardly_described, contents, facts_of, properties_of
from tests.generators import random_graph


@pytest.fixture(scope="module")
def graphs():
    typical = [random_graph(Random(seed), splits=list(Split), properties=True) for seed in range(3)]
    return [*typical, typical[0].up_to("valid"), *(awkwardly_described(Random(seed)) for seed in range(30))]


def test_a_folder_keeps_all_properties_and_gains_nothing(graphs, tmp_path, warnings):
    for number, graph in enumerate(graphs):
        export(tmp_path / str(number), graph)
        back = read_graph(tmp_path / str(number))
        assert (properties_of(back), contents(back)) == (properties_of(graph), contents(graph))
    assert [each for each in warnings() if "held out" not in each] == []


@pytest.mark.parametrize("name", ["facts.tsv", "facts.csv"])
def test_one_table_keeps_the_properties_of_facts_and_says_what_it_lacks(graphs, tmp_path, name, warnings):
    for graph in graphs:
        export(tmp_path / name, graph)
        edges = {owner: each for owner, each in properties_of(graph).items() if isinstance(owner, tuple)}
        back = read_graph(tmp_path / name)
        assert (properties_of(back), facts_of(back)) == (edges, facts_of(graph))
    assert "properties of entities. A folder keeps everything" in warnings()[0]


def test_frames_and_graphs_keep_all_properties(graphs):
    for graph in graphs:
        for back in (read_graph(to_pandas(graph), properties=entity_frame(graph)), read_graph(graph)):
            assert (properties_of(back), facts_of(back)) == (properties_of(graph), facts_of(graph))


def test_parallel_edges_are_written_in_their_order_under_headings_that_tell_their_types(file, tmp_path):
    graph = read_graph(file("head,relation,tail,weight\na,r,b,9\nb,r,a,\na,r,b,-2\n"))
    export(tmp_path / "out.tsv", graph)
    lines = ["head\trelation\ttail\tweight (integer)", "a\tr\tb\t9", "a\tr\tb\t-2", "b\tr\ta\t"]
    assert (tmp_path / "out.tsv").read_text().splitlines() == lines
    assert to_pandas(graph)["weight"].dtype == "Int64"


def test_a_value_too_long_for_a_line_is_kept_by_a_folder(tmp_path, warnings):
    builder = GraphBuilder()
    builder.add_fact("a", "r", "b")
    builder.add_property("story", [("a", "x" * LINE_LIMIT), ("b", "")])
    builder.add_fact_property("story", [(0, "x" * LINE_LIMIT)])
    export(tmp_path / "out", graph := builder.build())
    assert properties_of(read_graph(tmp_path / "out")) == properties_of(graph)
    export(tmp_path / "out.csv", graph)
    assert "too long" in warnings()[0]


def test_a_folders_table_of_properties_is_read_only_if_export_wrote_it(file):
    file("id,label\nP31,instance of\n", "set/properties.csv")
    assert list(read_graph(file("a,P31,b\n", "set/train.csv").parent).entities) == ["a", "b"]
