from datetime import date
from random import Random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch

from reasoner import InputError
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from reasoner.adapters.libraries.networkx import to_networkx
from tests.adapters.awkward_properties import edge_values, graph_with_awkward_properties, values
from tests.contents import awkward_graph, contents, facts_of, properties_of
from tests.generators import random_graph


def network(key=None, **attributes):
    graph = nx.MultiDiGraph()
    graph.add_edge("a", "b", key, **attributes)
    return graph


@pytest.mark.parametrize(
    "source",
    [
        *(network(**{word: "r"}) for word in ("predicate", "PREDICATE", "rel", "edgeType", "Relationship")),
        network(Type="Directed", interaction="r"),
        network("7f3a-01", rel="r"),
        network("r", predicate=None),
    ],
)
def test_the_relation_is_found_under_its_usual_names(source, caplog):
    assert (list(read_graph(source).relations), caplog.text) == (["r"], "")


def test_biolinks_predicate_beats_relation_and_a_negated_edge_is_no_fact():
    source = network(predicate="biolink:treats", relation="RO:1")
    source.add_edge("a", "c", predicate="biolink:treats", negated=True)
    assert facts_of(read_graph(source)) == {("a", "biolink:treats", "b", 1, "train", None)}


@pytest.mark.parametrize(
    ("source", "relation", "warning"),
    [
        (network(verb="r", weight=2), "edge", "--columns relation=verb"),
        (network("e0", verb="r"), "edge", "--columns relation=verb"),
        (network(type="r", relationship="close"), "r", "--columns relation=relationship"),
        (network("r", kind="close"), "r", "--columns relation=kind"),
        (network(relation="r", probability=80), "r", "'probability' is only a property"),
    ],
    ids=["unknown", "id", "rival", "key", "percent"],
)
def test_a_doubt_is_said(caplog, source, relation, warning):
    assert facts_of(read_graph(source)) == {("a", relation, "b", 1, "train", None)}
    assert warning in caplog.text


def test_a_probability_is_a_confidence_unless_options_say_otherwise(caplog):
    source = network(label="x", verb="r", Probability=0.25, fold="test")
    assert facts_of(read_graph(source)) == {("a", "x", "b", 0.25, "train", None)}
    graph = read_graph(source, columns={"relation": "verb", "confidence": "", "split": "fold"})
    assert facts_of(graph) == {("a", "r", "b", 1, "test", None)}
    assert list(read_graph(source, columns="relation=").relations) == ["edge"]
    assert not caplog.text
    with pytest.raises(InputError, match="attributes are: label, verb"):
        read_graph(source, columns="relation=other")


def test_what_has_no_role_is_a_property_and_so_is_a_name():
    source = network(relation="r", confidence=0.5, split="test", type="close", since="3 March 2020")
    source.add_node("a", name="Ada", types=["Person"], type="poet", home="d", born=1815, note="")
    source.add_node("b", label="Bob", type="Person")
    source.add_nodes_from([("c", {"label": 1, 7: "seven"})])
    graph, _, [account] = read_inputs([source], ReadOptions())
    assert values(graph) == {
        "a": {"name": "Ada", "type": "poet", "born": 1815, "note": ""},
        "c": {"label": 1, "7": "seven"},
    }
    assert edge_values(graph) == {("a", "r", "b"): [{"type": "close", "since": date(2020, 3, 3)}]}
    assert ({*account.properties, *account.fact_properties}, account.left_out) == (
        {"type", "since", "name", "born", "note", "label", "7"},
        [],
    )


def test_parallel_edges_keep_their_own_values_in_both_directions():
    source = nx.MultiGraph([("a", "b", {"n": 2}), ("b", "a", {"n": 1, "m": 5}), ("a", "a", {"n": 3})])
    both = [{"n": 2}, {"n": 1, "m": 5}]
    assert edge_values(read_graph(source)) == {
        ("a", "edge", "b"): both,
        ("b", "edge", "a"): both,
        ("a", "edge", "a"): [{"n": 3}],
    }


@pytest.mark.parametrize(
    ("given", "value"),
    [
        (torch.tensor(0.5, requires_grad=True), 0.5),
        (torch.tensor([1, 2]), [1, 2]),
        ([torch.tensor(1), torch.tensor(2)], [1, 2]),
        (np.eye(2, dtype=int), ["[1, 0]", "[0, 1]"]),
        (np.int8(3), 3),
        (list(range(100)), list(range(100))),
        (("13/04/2020", "03/04/2020"), [date(2020, 4, 13), date(2020, 4, 3)]),
        ("03/04/2020", "03/04/2020"),
        ("12", "12"),
        ('["a"]', ["a"]),
        ("[sic]", "[sic]"),
        ({"x": 1}, '{"x": 1}'),
        *((each, None) for each in (pd.NA, pd.NaT, float("nan"), [], object(), torch.nn.ReLU())),
    ],
    ids=lambda each: type(each).__name__,
)
def test_any_object_is_a_plain_value_or_none(given, value):
    source = nx.Graph()
    source.add_node("a", x=given)
    assert repr(values(read_graph(source)).get("a", {}).get("x")) == repr(value)


@pytest.mark.parametrize("vector", [torch.ones(1536), np.ones((48, 32)), [0.5] * 1536], ids=type)
def test_an_embedding_is_left_out_and_named(vector):
    source = network(relation="r")
    nx.set_node_attributes(source, dict.fromkeys("ab", vector), "x")
    graph, _, [account] = read_inputs([source], ReadOptions())
    assert (values(graph), account.left_out) == ({}, ["x (vectors of 1,536 numbers)"])


def test_a_round_trip_keeps_every_property_and_adds_none():
    for seed in range(20):
        random = Random(seed)
        graphs = (
            random_graph(random, properties=True),
            graph_with_awkward_properties(random),
            awkward_graph(random),
        )
        for graph in graphs:
            back = read_graph(to_networkx(graph))
            assert (contents(back), properties_of(back)) == (contents(graph), properties_of(graph))
            assert edge_values(back) == edge_values(graph)


def test_a_property_keeps_its_name_unless_a_role_has_it():
    source = network(verb="r", relation="close", weight=0.5)
    source.add_node("a", name="Ada")
    result = to_networkx(read_graph(source, columns="relation=verb"))
    assert result.nodes["a"] == {"types": [], "label": "Ada", "name": "Ada"}
    roles = {"relation": "r", "confidence": 1, "split": "train"}
    assert result.edges["a", "b", 0] == {**roles, "reasoner_relation": "close", "weight": 0.5}
    assert facts_of(read_graph(result, columns="confidence=weight")) == {("a", "r", "b", 0.5, "train", None)}
