import numpy as np
import pytest
import torch
from torch_geometric.data import Data

from reasoner import InputError
from reasoner.adapters.inputs import read_graph
from tests.contents import facts_of, triples_of, types_of

TREATS = "drug", "treats", "disease"
BIOKG = {
    "edge_index_dict": {TREATS: np.array([[0], [1]])},
    "edge_reltype": {TREATS: np.array([[3]])},
    "num_nodes_dict": {"drug": 2, "disease": 2},
}


def split(head, relation, tail, **others):
    return {"head": np.array([head]), "relation": np.array([relation]), "tail": np.array([tail]), **others}


def stated(*sources, **options):
    return {(*fact[:3], fact[4]) for fact in facts_of(read_graph(*sources, **options))}


def test_edge_reltype_is_the_relation():
    arrays = {"edge_index": np.array([[0, 1], [1, 2]]), "edge_reltype": np.array([[5], [7]])}
    tensors = {name: torch.tensor(each) for name, each in arrays.items()}
    for source in {**arrays, "num_nodes": 4, "node_feat": None}, Data(**tensors, num_nodes=4):
        graph = read_graph(source)
        assert (triples_of(graph), len(graph.entities)) == ({("0", "5", "1"), ("1", "7", "2")}, 4)


def test_typed_nodes_are_numbered_apart():
    for source in BIOKG, Data(**BIOKG):
        graph = read_graph(source)
        assert triples_of(graph) == {("drug/0", "treats", "disease/1")}
        assert ("drug/1", "drug") in types_of(graph)


def test_splits_load_without_their_negative_samples():
    splits = {"train": split(0, 5, 1), "test": split(1, 5, 2, tail_neg=np.array([[0]]))}
    assert stated(splits) == {("0", "5", "1", "train"), ("1", "5", "2", "test")}
    undirected = {"edge": np.array([[0, 1]]), "edge_neg": np.array([[0, 2]])}
    assert stated(undirected, split="valid") == {("0", "edge", "1", "valid"), ("1", "edge", "0", "valid")}
    with pytest.raises(InputError, match="names its own splits"):
        read_graph(splits, split="test")


def test_a_data_set_names_the_relations_of_its_splits(caplog):
    class LinkPropPredDataset(list):
        __module__ = "ogb.linkproppred.dataset"

        def get_edge_split(self):
            return {"test": split(1, 3, 0, head_type=["drug"], tail_type=["disease"])}

    assert stated(LinkPropPredDataset([BIOKG])) == {("drug/1", "treats", "disease/0", "test")}
    assert not caplog.text
    read_graph(LinkPropPredDataset().get_edge_split())
    assert "Load OGB's data set object itself" in caplog.text
