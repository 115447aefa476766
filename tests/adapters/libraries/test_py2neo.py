from contextlib import closing
from datetime import UTC, date, datetime, timedelta, timezone
from random import Random

import pytest

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.login import Login
from reasoner.adapters.neo4j.store import Neo4jStore
from tests.adapters.awkward_properties import edge_values, values
from tests.contents import contents, properties_of
from tests.generators import random_graph

py2neo = pytest.importorskip("py2neo")

CREATE = """
    CREATE (a:Person {name: 'Ada', born: date('1815-12-10'), died: '27 November 1852', age: 36, ok: true,
                      seen: datetime('2020-01-01T01:00:00.5+02:00'), at: [localdatetime('2020-01-01T09:30')],
                      wait: duration('P1D'), vector: [each IN range(1, 64) | each / 2.0]}),
           (b:Person {name: 'Bob'}),
           (a)-[:KNOWS {n: 1, confidence: 0.5}]->(b), (a)-[:KNOWS {n: 2, split: '2:1'}]->(b)
"""
ADA = {
    "age": 36,
    "at": [datetime(2020, 1, 1, 9, 30)],
    "born": date(1815, 12, 10),
    "died": date(1852, 11, 27),
    "name": "Ada",
    "ok": True,
    "seen": datetime(2019, 12, 31, 23, 0, 0, 500_000, UTC),
    "wait": "P1D",
}


@pytest.fixture
def database(neo4j):
    graph = py2neo.Graph(neo4j.uri, auth=("neo4j", neo4j.password))
    yield graph
    graph.service.connector.close()


def test_the_properties_of_a_database_and_of_its_subgraph_are_copied(database):
    database.run(CREATE)
    for source in (database, database.run("MATCH p = ()-->() RETURN p").to_subgraph()):
        graph, _, [account] = read_inputs([source], ReadOptions())
        assert values(graph) == {"Ada": ADA, "Bob": {"name": "Bob"}}
        [edges] = edge_values(graph).values()
        assert sorted(edges, key=str) == [{"n": 1}, {"n": 2, "split": "2:1"}]
        assert account.left_out == ["vector (vectors of 64 numbers)"]


def test_a_node_that_was_never_saved_has_properties():
    node = py2neo.Node(
        "Person", name="Ada", seen=datetime(2020, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)))
    )
    assert values(read_graph(node)) == {"Ada": {"name": "Ada", "seen": datetime(2020, 1, 1, tzinfo=UTC)}}


def test_what_we_wrote_to_a_database_comes_back_as_it_was(database, neo4j):
    graph = random_graph(Random(1), properties=True)
    with closing(Neo4jStore(Login(neo4j.uri, "neo4j", neo4j.password), View(), writable=True)) as store:
        store.add(graph)
    back = read_graph(database)
    assert (contents(back), properties_of(back)) == (contents(graph), properties_of(graph))
    assert edge_values(back) == edge_values(graph)
