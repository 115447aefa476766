from random import Random

import networkx as nx
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data, HeteroData

from reasoner import InputError, Reasoner
from reasoner.adapters.inputs import read_graph
from reasoner.adapters.libraries.networkx import to_networkx
from reasoner.adapters.libraries.pandas import to_pandas
from reasoner.adapters.libraries.torch_geometric import to_data, to_hetero_data
from tests.contents import awkward_graph, contents, facts_of, triples_of, types_of

GRAPHS = [awkward_graph(Random(seed)) for seed in range(40)]


def test_a_graph_and_its_networkx_form_keep_everything():
    for graph in GRAPHS:
        assert contents(read_graph(to_networkx(graph))) == contents(read_graph(graph)) == contents(graph)


def test_a_frame_keeps_every_fact():
    for graph in GRAPHS:
        assert facts_of(read_graph(to_pandas(graph))) == facts_of(graph)


@pytest.mark.filterwarnings("ignore:.*(type names|isolated|does not occur)")
@pytest.mark.parametrize("convert", [to_data, to_hetero_data])
def test_pyg_keeps_entities_facts_confidences_and_splits(convert):
    for graph in GRAPHS:
        back = read_graph(convert(graph))
        assert set(back.entities) == set(graph.entities)
        assert facts_of(back) == facts_of(read_graph([fact[:5] for fact in facts_of(graph)]))


def test_a_workspace_gives_its_graph_to_each_library(tmp_path):
    source = nx.DiGraph([("ada", "bonn", {"relation": "lives_in"})])
    nx.set_node_attributes(source, {"ada": "Person", "bonn": "City"}, "type")
    with Reasoner.open(tmp_path) as kg:
        kg.load(source, split="test")
        assert kg.to_pandas().loc[0, ["head", "tail", "split"]].tolist() == ["ada", "bonn", "test"]
        assert kg.to_networkx().nodes["bonn"] == {"types": ["City"]}
        assert kg.to_pyg().edge_index.tolist() == [[0], [1]]
        assert kg.to_pyg(hetero=True).edge_types == [("Person", "lives_in", "City")]
        assert kg.to_pyg().validate()
        assert kg.to_pyg(hetero=True).validate()


def test_an_undirected_edge_holds_both_ways_and_a_text_key_names_the_relation():
    assert triples_of(read_graph(nx.path_graph(2))) == {("0", "edge", "1"), ("1", "edge", "0")}
    assert triples_of(read_graph(nx.MultiDiGraph([("a", "b", "knows", {})]))) == {("a", "knows", "b")}


def test_a_frames_columns_go_by_their_words_and_whole_numbers_stay_whole():
    frame = pd.DataFrame({"Score": [0.5, None], "Object": [2, 3], "subject": [1, 2], "predicate": "r"})
    assert {fact[:4] for fact in facts_of(read_graph(frame))} == {("1", "r", "2", 0.5), ("2", "r", "3", 1)}
    assert triples_of(read_graph(pd.DataFrame([("a", "r", "b")]))) == {("a", "r", "b")}


def test_pyg_graphs_with_no_names_are_numbered_and_node_masks_are_not_splits():
    edges = torch.tensor([[0, 1], [1, 0]])
    data = Data(edge_index=edges, num_nodes=2, test_mask=torch.tensor([True, True]))
    assert {fact[1::3] for fact in facts_of(read_graph(data))} == {("edge", "train")}
    hetero = HeteroData()
    hetero["user"].num_nodes = 3
    hetero["user", "rates", "film"].edge_index = edges
    graph = read_graph(hetero)
    assert triples_of(graph) == {("user/0", "rates", "film/1"), ("user/1", "rates", "film/0")}
    assert ("user/2", "user") in types_of(graph)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (42, "cannot load an object of type int"),
        (("a", "r", "b"), "row 0: expected a tuple"),
        ([("a", "r", "b"), ("a", "r", None)], "row 1: the tail is missing"),
        ([("a", "r", float("nan"))], "row 0: the tail is missing"),
        ([("a", "r", "b", 2)], "not a number from 0 to 1"),
        (pd.DataFrame({"drug": ["a"], "gene": ["b"], "verb": ["r"]}), "must name head, relation, tail"),
        (pd.DataFrame({"head": ["a"], "relation": ["r"], "tail": [None]}), "row 0: the tail is missing"),
        (nx.Graph([(1, "1")]), "the same as text"),
        (Data(edge_index=torch.tensor([[0], [-1]]), num_nodes=2), "outside 0 to 1"),
        (Data(num_nodes=2), "no edge_index"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_object_is_explained(source, problem):
    with pytest.raises(InputError, match=problem):
        read_graph(source)


@pytest.fixture
def subgraph():
    py2neo = pytest.importorskip("py2neo")
    ada, film = py2neo.Node("Person", "Writer", id=7, name="Ada"), py2neo.Node("Film", title="Heat")
    return py2neo.Relationship(ada, "WROTE", film, confidence=0.5) | py2neo.Node("Person", name="Bob")


def check_subgraph(graph):
    assert facts_of(graph) == {("7", "WROTE", "Heat", 0.5, "train", None)}
    assert types_of(graph) == {("7", "Person"), ("7", "Writer"), ("Heat", "Film"), ("Bob", "Person")}
    assert graph.entities.labels == {"7": "Ada"}


def test_a_py2neo_subgraph_is_named_as_a_database_would_be(subgraph):
    check_subgraph(read_graph(subgraph))


def test_a_py2neo_graph_is_read_from_its_server(subgraph, neo4j):
    import py2neo

    database = py2neo.Graph(neo4j.uri, auth=("neo4j", neo4j.password))
    try:
        database.create(subgraph)
        check_subgraph(read_graph(database))
        check_subgraph(read_graph(subgraph))
    finally:
        database.service.connector.close()
