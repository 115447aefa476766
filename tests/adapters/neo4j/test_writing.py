"""What a load sends, and what is said of a graph that an earlier release wrote wrongly."""

import re
from contextlib import closing

from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.login import Login
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.graph import GraphBuilder
from tests.adapters.neo4j.sockets import relaying
from tests.generators import graph_of
from tests.stores import contents


def test_names_are_static_and_share_statements_however_unevenly_they_are_used(neo4j, monkeypatch):
    for name, value in {"_MOST_LABELS": 4, "_MOST_TYPES": 4, "_IDLE_STEPS": 48, "COMMON": 9}.items():
        monkeypatch.setattr(f"reasoner.adapters.neo4j.changes.statements.{name}", value)
    monkeypatch.setattr("reasoner.adapters.neo4j.changes.memory.BATCH_BYTES", 5_000)
    builder, sent = GraphBuilder(), []
    for name, uses in enumerate([1, 3, 60, 2, 1, 9, 3, 2, 1, 1]):
        for n in range(name, name + uses):
            builder.add_fact(f"e{n}", f"r{name}", f"e{n + 1}", 1 / (n + 1))
            builder.add_type(f"e{n}", f"T{name}")
    graph = builder.build()
    with relaying(neo4j.uri, lambda data: sent.append(data) or data) as port:
        login = Login(f"bolt://127.0.0.1:{port}", password=neo4j.password)
        with closing(Neo4jStore(login, View(), writable=True)) as store:
            store.add(graph)
            assert contents(store.read()) == contents(graph)
    statements = b"".join(sent)
    assert b":$(" not in statements
    assert len(re.findall(rb"SET n0:T\d, n1:T\d, n2:T\d, n3:T\d", statements)) > 1
    assert b"WHEN 3 THEN" in statements
    assert b"CREATE (x:ReasonerEntity:T2" in statements


def test_facts_that_all_got_one_relation_on_a_faulty_server_are_warned_of(neo4j, caplog):
    graph = graph_of(("a", "r", "b"), ("b", "s", "c"), ("c", "t", "a"))
    with closing(Neo4jStore(neo4j.login, View(), writable=True)) as store:

        def warning(*release):
            caplog.clear()
            store.connection.release = release
            store.read()
            return "".join(each.getMessage() for each in caplog.records if each.name.startswith("reasoner"))

        store.add(graph)
        assert not warning(5, 26, 0)
        neo4j.run("MATCH (h)-[old:s|t]->(t) CREATE (h)-[:r {reasoner: true}]->(t) DELETE old")
        assert not warning(5, 26, 4)
        assert "no facts: s, t" in warning(5, 26, 3)
        neo4j.run(re.search("`(.*)`", warning(2025, 2, 0))[1])
        store.add(graph)
        assert not warning(5, 26, 0)
        assert contents(store.read()) == contents(graph)
