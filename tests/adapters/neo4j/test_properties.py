"""Properties on our own nodes and relationships, and on other people's."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.login import Login
from reasoner.adapters.neo4j.properties.placement import ON_NODES, ON_RELATIONSHIPS
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.adapters.store import Added
from reasoner.errors import OutdatedError, StoreError
from reasoner.graph import GraphBuilder, Split
from reasoner.graph.path_counter import PathCounter
from reasoner.graph.paths import PathRequest, PathScope
from reasoner.graph.properties import Kind, Summary
from tests.adapters.neo4j.sockets import relaying
from tests.contents import facts_of
from tests.generators import graph_of
from tests.stores import contents

THEIRS = "MATCH (h:Theirs) RETURN properties(h), [(h)-[r WHERE r.reasoner IS NULL]->() | properties(r)]"


@pytest.fixture
def store(neo4j):
    with closing(Neo4jStore(neo4j.login, View(), writable=True)) as opened:
        yield opened


def holding(*edges, confidence=1.0, **entities):
    """A graph of r(a, b) with a record for each of its edges, and a record for some entities."""
    builder = GraphBuilder()
    for place, record in enumerate(edges):
        builder.add_fact("a", "r", "b", confidence)
        for name, value in record.items():
            builder.add_fact_property(name, [(place, value)])
    for entity, record in entities.items():
        for name, value in record.items():
            builder.add_property(name, [(entity, value)])
    return builder.build()


def edges_of(graph, relation="r"):
    return [record for _, record in sorted(graph.edges[relation].properties.records().items())]


def entities_of(graph):
    return {graph.entities.ids[entity]: record for entity, record in graph.properties.records().items()}


def test_parallel_edges_are_one_fact_to_path_statistics(store):
    builder = GraphBuilder()
    for head, tail in ["ab", "bc", "ac"] * 2:
        builder.add_fact(head, "r", tail)
    builder.add_fact_property("n", enumerate(range(6)))
    assert store.add(graph := builder.build()).parallel == 3
    request = PathRequest("r", max_length=2, max_degree=2)
    assert store.path_statistics(request, PathScope(Split.TEST)) == PathCounter(graph).count(request) != {}


def test_ordinary_names_are_native_keys_and_the_layouts_names_do_not_clash(store, neo4j):
    names = (
        "id",
        "name",
        "document",
        "reasoner",
        "split",
        "confidence",
        "reasoner_name",
        "reasoner_place",
        "",
        "\0",
    )
    record = dict.fromkeys(names, 0) | {"on": date(2020, 2, 29), "a`\\u0060 b": "test"}
    store.add(graph := holding(record, record, a=record))
    read = store.read()
    assert (entities_of(read), edges_of(read)) == ({"a": record}, [record, record])
    assert contents(read) == contents(graph)
    found = neo4j.run("MATCH (n)-[r]->() RETURN DISTINCT n.id, n.reasoner_id, n.on.year, r.on.day, r.name")
    assert found == [["a", 0, 2020, 29, 0]]
    values = ", ".join(f"{ON_NODES.value('n', each)}, {ON_RELATIONSHIPS.value('r', each)}" for each in names)
    assert neo4j.run(f"MATCH (n)-[r]->() RETURN DISTINCT [{values}]") == [[[0, 0] * len(names)]]
    with closing(Neo4jStore(neo4j.login, View(relation_from="name"), writable=False)) as other:
        assert other.read().relations.ids == ("r",)


def test_later_loads_fill_a_bare_relationship_add_parallel_ones_and_raise_them_alike(store, neo4j):
    store.add(holding({}, confidence=0.0, a={"n": 1, "kept": [1]}))
    assert store.add(holding({"n": 3}, {"n": 1}, confidence=0.0)) == Added(properties=2, parallel=1)
    assert edges_of(store.read()) == [{"n": 3}, {"n": 1}]
    later = holding({"n": 2}, {"n": 1.0, "ok": True}, confidence=0.0, a={"n": 1.0, "kept": [1]})
    assert store.add(later) == Added(properties=3, parallel=1)
    assert store.add(holding({}, confidence=0.5)) == Added(raised=1)
    read = store.read()
    assert repr(edges_of(read)) == repr([{"n": 3}, {"n": 1, "ok": True}, {"n": 2}])
    assert repr(entities_of(read)) == repr({"a": {"kept": [1], "n": 1.0}})
    assert neo4j.run("MATCH ()-[r]->() RETURN r.confidence") == [[0.5]] * 3


def test_the_format_rises_with_the_first_property_and_the_last_release_then_keeps_out(
    store, neo4j, monkeypatch
):
    store.add(graph_of(("a", "r", "b", 0.5, Split.VALID, "news")))
    assert neo4j.run("MATCH (c:ReasonerCatalog) RETURN c.format") == [[1]]
    assert (list(store.read().properties), store.read().edges) == ([], {})
    store.add(holding({"n": 1}))
    store.add(graph_of(("b", "r", "c")))
    assert neo4j.run("MATCH (c:ReasonerCatalog) RETURN c.format") == [[2]]
    monkeypatch.setattr("reasoner.adapters.neo4j.reading.FORMAT", 1)
    for use in store.read, lambda: store.add(graph_of(("c", "r", "d"))):
        with pytest.raises(StoreError, match="upgrade reasoner"):
            use()


def test_neo4js_types_are_read_as_ours_and_summarised_alike(store, neo4j):
    expected = {
        "'2000-01-01'": "2000-01-01",
        "1e300": 1e300,
        "date('2000-01-01')": date(2000, 1, 1),
        "localdatetime('2000-01-01T09:30:00.123456789')": datetime(2000, 1, 1, 9, 30, 0, 123456),
        "datetime('2000-06-01T00:00[Europe/Paris]')": datetime(2000, 5, 31, 22, tzinfo=UTC),
        "localtime('09:30')": "09:30:00",
        "[duration('P1DT2H')]": ["P1DT2H"],
        "point({x: 1, y: 2})": "point({x: 1.0, y: 2.0, crs: 'cartesian'})",
        "$bytes": [1, -1],
        "[0.0 / 0.0, 1.5]": [1.5],
        **dict.fromkeys(["0.0 / 0.0", "-1.0 / 0.0", "[]", "[1.0 / 0.0]", "date('+10000-01-01')"]),
    }
    nodes = (f"({{id: {place}, v: {written}}})" for place, written in enumerate(expected))
    neo4j.run(f"CREATE {', '.join(nodes)}", bytes=b"\x01\xff")
    graph = store.read()
    found = {record["id"]: record.get("v") for record in entities_of(graph).values()}
    assert repr(sorted(found.items())) == repr(list(enumerate(expected.values())))
    assert repr(graph.properties.summaries("v")) == repr(graph.properties["v"].summaries)


def test_only_what_the_view_shows_and_what_holds_has_properties(neo4j):
    neo4j.run("""
        CREATE (a:In {id: 'a'}), (b:In {id: 'b', name: 'Bo'}), (out {id: 'out', hidden: 1}),
               (a)-[:LINK {is: 'r', n: 1, confidence: 0.5}]->(b), (a)-[:r {n: 2}]->(b), (a)-[:r]->(b),
               (a)-[:r {n: 3, confidence: 0, split: 'train'}]->(b),
               (a)-[:r {n: 4, confidence: 0, split: 'test'}]->(b),
               (a)-[:r {n: 5, hidden: 1}]->(out), (a)-[:PREDICTED {is: 'r', n: 6, hidden: 1}]->(b)
    """)
    with closing(Neo4jStore(neo4j.login, View(node_labels=("In",), relation_from="is"), False)) as store:
        graph = store.read()
    assert entities_of(graph) == {"a": {"id": "a"}, "b": {"id": "b", "name": "Bo"}}
    assert (list(graph.edges), list(graph.edges["r"].properties)) == (
        ["r"],
        ["confidence", "is", "n", "split"],
    )
    assert sorted(each["n"] for each in edges_of(graph)) == [1, 2, 4]
    assert graph.edges["r"].rows.tolist() == [[0, 1, 0, -1], [0, 1, 0, -1], [0, 1, Split.TEST, -1]]
    assert graph.edges["r"].properties.summaries("n") == (Summary(Kind.INTEGER, False, 3, 1, 4),)


def test_other_peoples_values_are_matched_and_never_changed(store, neo4j):
    neo4j.run("CREATE (:Theirs {id: 'a', n: 1})-[:r {n: 1}]->({id: 'b'})")
    before = neo4j.run(THEIRS)
    assert store.add(holding({"n": 1}, a={"id": "a", "n": 1})) == Added()
    for refused in holding(a={"n": 2}), holding({"n": 1, "more": 2}, c={"n": 3}):
        with pytest.raises(StoreError, match="did not write"):
            store.add(refused)
    assert "c" not in store.read().entities
    beside = holding({"other": 2}, confidence=0.0, c={"id": 7})
    assert store.add(beside) == Added(entities=1, properties=2, parallel=1)
    assert store.add(beside) == Added()
    graph = store.read()
    assert edges_of(graph) == [{"n": 1}, {"other": 2}]
    assert entities_of(graph) == {"a": {"id": "a", "n": 1}, "b": {"id": "b"}, "c": {"id": 7}}
    assert facts_of(graph) == {("a", "r", "b", 1.0, "train", None)}
    assert neo4j.run(THEIRS) == before


def test_values_are_sent_only_when_needed_and_names_are_listed_once_a_revision(neo4j, tmp_path):
    neo4j.run("CREATE ({id: 'a', embedding: [x IN range(1, 1536) | 0.5]})")
    sent = []
    with relaying(neo4j.uri, lambda data: sent.append(data) or data) as port:
        login = Login(f"bolt://127.0.0.1:{port}", password=neo4j.password)
        with closing(Neo4jStore(login, View(), False, tmp_path)) as store:
            revision, graph = store.revision(), store.read()
        assert b"keys(r)" in b"".join(sent)
        sent.clear()
        with closing(Neo4jStore(login, View(), False, tmp_path)) as store:
            graph = store.with_properties(replace(graph, properties=None), revision)
            assert list(graph.properties) == ["embedding", "id"]
            assert b"MATCH" not in b"".join(sent)
            assert graph.properties.summaries("embedding") == (Summary(Kind.FLOAT, True, 1),)
            assert b"elementId" not in b"".join(sent)
            assert dict(graph.properties["embedding"].items()) == {0: [0.5] * 1536}
            neo4j.run("CREATE ({id: 'A'})")
            for outdated in graph.properties.get, graph.properties.summaries:
                with pytest.raises(OutdatedError):
                    outdated("id")
            assert list(store.with_properties(graph_of(), store.revision()).properties) == ["embedding", "id"]


def test_a_sample_stands_for_an_embedding_and_for_no_other_list(store, neo4j):
    neo4j.run("UNWIND range(1, 150) AS n CREATE ({id: n, long: [x IN range(1, 64) | 0.5], short: [0.5]})")
    neo4j.run("MATCH (n) WITH n SKIP 149 SET n.long = 'none', n.short = 'none'")
    properties = store.read().properties
    assert properties.summaries("long") == (Summary(Kind.FLOAT, True, 150),)
    assert [each.count for each in properties.summaries("short")] == [149, 1]
