import gzip
from datetime import UTC, date, datetime
from random import Random

import networkx as nx
import pytest

from reasoner import InputError
from reasoner.adapters.formats.export import export
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from tests.adapters.awkward_properties import edge_values, graph_with_awkward_properties, values
from tests.contents import AWKWARD, awkward_graph, contents, facts_of, properties_of, triples_of, types_of
from tests.generators import graph_of, random_graph


@pytest.fixture
def graphml(tmp_path):
    def save(body, keys="", edges="directed", name="graph.graphml"):
        namespaces = (
            'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"'
        )
        text = f'<graphml {namespaces}>{keys}\n<graph edgedefault="{edges}">\n{body}\n</graph></graphml>'
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def key(identifier, domain, name, default="", tag=""):
    return (
        f'<key id="{identifier}" for="{domain}" attr.name="{name}" {tag}><default>{default}</default></key>'
    )


def data(values):
    return "".join(f'<data key="{name}">{value}</data>' for name, value in values.items())


def node(identifier="a", tag="", **values):
    return f'<node id="{identifier}" {tag}>{data(values)}</node>'


def edge(tag="", target="b", **values):
    return f'<edge source="a" target="{target}" {tag}>{data(values)}</edge>'


def test_what_networkx_writes_loads_as_its_graph_does(tmp_path):
    source = nx.MultiDiGraph()
    source.add_node(
        "007", name="Bond & Co", type="Spy", code="007", note=" a ", ok=True, size=1.5, born="1920-11-11"
    )
    source.add_node("b", size=2, code="1")
    source.add_edge("007", "b", relation="knows", confidence=0.5, split="test", weight=3)
    source.add_edge("007", "b", relation="hunts")
    nx.write_graphml(source, tmp_path / "graph")
    (tmp_path / "graph.xml.gz").write_bytes(gzip.compress((tmp_path / "graph").read_bytes()))
    graph, _, [account] = read_inputs([tmp_path / "graph.xml.gz"], ReadOptions())
    for same in (read_graph(source), read_graph(nx.read_graphml(tmp_path / "graph"))):
        assert (contents(graph), properties_of(graph)) == (contents(same), properties_of(same))
    assert facts_of(graph) == {
        ("007", "knows", "b", 0.5, "test", None),
        ("007", "hunts", "b", 1, "train", None),
    }
    assert (account.format, account.columns["relation"], account.left_out) == (
        "GraphML",
        "relation",
        ["id"],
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


@pytest.mark.parametrize(
    ("tag", "text", "value"),
    [
        ('attr.type="int"', " 007 ", 7),
        ('attr.type="float"', "3", 3.0),
        ('attr.type="boolean"', "True", True),
        ('attr.type="string"', "12", "12"),
        ('attr.type="string"', "\n  laid out\n  ", "laid out"),
        ('attr.type="string"', "2020-01-01T01:00+01:00[Europe/Rome]", datetime(2020, 1, 1, tzinfo=UTC)),
        ('attr.type="string"', '["Neo"]', ["Neo"]),
        ('attr.type="string" attr.list="double"', "[1, 2.5]", [1.0, 2.5]),
        ('attr.type="long" attr.list="long"', '["1"]', [1]),
        ('attr.type="string" attr.list="string"', '["2020-03-04"]', [date(2020, 3, 4)]),
        *(("", "12", 12), ("", "007", "007"), ("", '["Neo"]', ["Neo"]), ("", "4 Mar 2020", date(2020, 3, 4))),
        *(('attr.type="double"', "NaN", None), ('attr.type="string"', "", None), ("", [0.5] * 64, None)),
    ],
    ids=lambda each: str(each)[:30],
)
def test_data_are_properties_of_their_keys_type(graphml, warnings, tag, text, value):
    graph = read_graph(graphml(node(k=text) + edge(relation="r", k=text), key("k", "all", "x", tag=tag)))
    found = [*values(graph).values(), *edge_values(graph).get(("a", "r", "b"), ())]
    assert (repr(found), warnings()) == (repr([] if value is None else [{"x": value}] * 2), [])


def test_a_default_fills_gaps_and_a_value_that_does_not_fit_stays_text(graphml, warnings):
    body = node(k=1) + node("b") + node("c", k="many") + edge()
    graph = read_graph(graphml(body, key("k", "node", "n", default=5, tag='attr.type="int"')))
    assert (values(graph), edge_values(graph)) == ({"a": {"n": 1}, "b": {"n": 5}, "c": {"n": "many"}}, {})
    assert "'many' in 'n', which cannot be read as int" in warnings()[0]


def test_what_yed_draws_is_no_property(graphml):
    assert properties_of(read_graph(graphml(*TOOLS["yEd"][::-1]))) == {}


def test_an_export_keeps_everything(tmp_path):
    texts = [each for each in AWKWARD if "\0" not in each]
    graphs = [random_graph(Random(seed), properties=True) for seed in range(10)]
    graphs += [graph_with_awkward_properties(Random(seed), texts) for seed in range(30)]
    graphs += [each for seed in range(30) if "x00" not in str(contents(each := awkward_graph(Random(seed))))]
    for graph in graphs:
        export(tmp_path / "graph.graphml", graph)
        back = read_graph(tmp_path / "graph.graphml")
        assert (contents(back), properties_of(back)) == (contents(graph), properties_of(graph))
        assert edge_values(back) == edge_values(graph)


def test_networkx_reads_an_export_with_its_types(tmp_path):
    source = nx.MultiDiGraph([("a", "b", {"relation": "r", "n": each}) for each in (2, 1.5, "c")])
    source.add_node("a", name="Ada <&>", types=["A", "B"], ok=True, born=date(1815, 12, 10), sizes=[2, 1])
    export(tmp_path / "graph.graphml", graph := read_graph(source))
    theirs = nx.read_graphml(tmp_path / "graph.graphml")
    assert theirs.nodes["a"] == {
        **{"label": "Ada <&>", "name": "Ada <&>", "types": '["A", "B"]'},
        **{"ok": True, "born": "1815-12-10", "sizes": "[2, 1]"},
    }
    assert [each for _, _, each in theirs.edges(data="n")] == [2, 1.5, "c"]
    nx.write_graphml(theirs, tmp_path / "again.graphml")
    for back in (read_graph(theirs), read_graph(tmp_path / "again.graphml")):
        assert (contents(back), properties_of(back)) == (contents(graph), properties_of(graph))


def test_what_xml_cannot_hold_is_said(tmp_path, warnings):
    export(tmp_path / "graph.graphml", graph_of(("a\0", "r", "a\1")))
    assert triples_of(read_graph(tmp_path / "graph.graphml")) == {("a\u2400", "r", "a\u2401")}
    assert "A folder keeps everything" in warnings()[0]
