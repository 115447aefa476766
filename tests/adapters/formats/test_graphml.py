import gzip

import networkx as nx
import pytest

from reasoner import InputError
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from tests.contents import contents, facts_of, triples_of, types_of


@pytest.fixture
def graphml(tmp_path):
    def write(body, keys="", edges="directed", name="graph.graphml"):
        namespaces = (
            'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"'
        )
        text = f'<graphml {namespaces}>{keys}\n<graph edgedefault="{edges}">\n{body}\n</graph></graphml>'
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def key(identifier, domain, name, default=""):
    return f'<key id="{identifier}" for="{domain}" attr.name="{name}"><default>{default}</default></key>'


def data(values):
    return "".join(f'<data key="{name}">{value}</data>' for name, value in values.items())


def node(identifier="a", tag="", **values):
    return f'<node id="{identifier}" {tag}>{data(values)}</node>'


def edge(tag="", target="b", **values):
    return f'<edge source="a" target="{target}" {tag}>{data(values)}</edge>'


def test_what_networkx_writes_loads_as_its_graph_does(tmp_path):
    source = nx.MultiDiGraph()
    source.add_node("007", name="Bond & Co", type="Spy")
    source.add_edge("007", "b", relation="knows", confidence=0.5, split="test", weight=3)
    source.add_edge("007", "b", relation="hunts")
    nx.write_graphml(source, tmp_path / "graph")
    (tmp_path / "graph.xml.gz").write_bytes(gzip.compress((tmp_path / "graph").read_bytes()))
    graph, _, [account] = read_inputs([tmp_path / "graph.xml.gz"], ReadOptions())
    assert contents(graph) == contents(read_graph(source))
    assert facts_of(graph) == {
        ("007", "knows", "b", 0.5, "test", None),
        ("007", "hunts", "b", 1, "train", None),
    }
    assert (account.format, account.columns["relation"], account.left_out) == (
        "GraphML",
        "relation",
        ["weight", "id"],
    )


TOOLS = {
    "Gephi": (
        key("label", "node", "label") + key("edgelabel", "edge", "Edge Label") + key("t", "edge", "Type"),
        node(label="Ada", type="Person") + edge(edgelabel="knows", t="Directed", weight=2.0),
    ),
    "igraph": (
        key("v_name", "node", "name") + key("v_type", "node", "type") + key("e_rel", "edge", "rel"),
        node(v_name="Ada", v_type="Person") + edge(e_rel="knows"),
    ),
    "Cytoscape": (
        key("name", "node", "name") + key("name", "edge", "name") + key("s", "edge", "shared interaction"),
        node(name="Ada", type="Person") + edge(name="Ada (knows) b", interaction="knows", s="knows"),
    ),
    "TinkerPop": ("", node(labelV="Person", name="Ada", type="x") + edge(labelE="knows", relation="old")),
    "APOC": ("", node(tag='labels=":Person"', name="Ada", type="x") + edge('label="knows"', type="close")),
    "yEd": (
        key("d1", "node", "type") + '<key for="edge" id="d2" yfiles.type="edgegraphics"/>',
        '<node id="group"><graph edgedefault="directed">'
        + node(
            d1="Person", d3="<y:ShapeNode><y:NodeLabel/><y:NodeLabel>Ada<y:M/></y:NodeLabel></y:ShapeNode>"
        )
        + "</graph></node>"
        + edge('id="e0"', d2="<y:GenericEdge><y:EdgeLabel>knows\n</y:EdgeLabel></y:GenericEdge>"),
    ),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tools_relations_labels_and_types_are_found(graphml, caplog, tool):
    graph = read_graph(graphml(*TOOLS[tool][::-1]))
    assert triples_of(graph) == {("a", "knows", "b")}
    assert (graph.entities.labels, types_of(graph), caplog.text) == ({"a": "Ada"}, {("a", "Person")}, "")


def test_several_neo4j_labels_are_several_types(graphml):
    assert types_of(read_graph(graphml(node(labels=":A:B") + edge()))) == {("a", "A"), ("a", "B")}


def test_parallel_edges_stay_whatever_their_ids_and_defaults_fill_in(graphml):
    body = edge('id="x"', r="likes") + edge('id="x"', r="hates") + edge('id="y"')
    graph = read_graph(graphml(body, key("r", "all", "Relation", default="knows")))
    assert set(graph.relations) == {"likes", "hates", "knows"}


def test_an_edges_id_is_its_relation_only_on_request(graphml, caplog):
    assert (list(read_graph(graphml(edge('id="e1"'))).relations), caplog.text) == (["edge"], "")
    assert list(read_graph(path := graphml(edge('id="knows"'))).relations) == ["edge"]
    assert "--columns relation=id" in caplog.text
    assert list(read_graph(path, columns="relation=id").relations) == ["knows"]


def test_an_undirected_edge_holds_both_ways_in_any_graph(graphml):
    both = {("a", "edge", "b"), ("b", "edge", "a"), ("a", "edge", "c")}
    assert triples_of(read_graph(graphml(edge('directed="false"') + edge(target="c")))) == both
    assert triples_of(read_graph(graphml(edge() + edge('directed="true"', "c"), edges="undirected"))) == both


def test_options_name_the_attributes(graphml, caplog):
    path = graphml(edge(verb="knows", weight=0.5))
    assert set(read_graph(path).relations) == {"edge"}
    assert "--columns relation=verb" in caplog.text
    graph = read_graph(path, columns="relation=verb,confidence=weight")
    assert facts_of(graph) == {("a", "knows", "b", 0.5, "train", None)}
    assert set(read_graph(path, relation="r").relations) == {"r"}


def test_files_that_give_one_id_to_different_nodes_are_warned_of(graphml, caplog):
    read_graph(graphml(node(name="Ada") + edge()), graphml(node(name="Bob") + edge(), name="other.graphml"))
    assert '"a" is "Ada" and "Bob"' in caplog.text


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ('<edge source="a"/>', "line 3: this edge has no target"),
        (edge(confidence="high"), "line 3: the confidence 'high' is not a number"),
        ("<node>", "line 4: this XML cannot be read: mismatched tag"),
    ],
    ids=["end", "confidence", "xml"],
)
def test_a_bad_file_is_named_by_its_line(graphml, body, problem):
    with pytest.raises(InputError, match=problem):
        read_graph(graphml(body))
