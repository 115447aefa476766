import networkx as nx
import pytest

from reasoner import InputError
from reasoner.adapters.inputs import read_graph
from tests.contents import facts_of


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
        (network(relation="r", probability=80), "r", "'probability' is left out"),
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
