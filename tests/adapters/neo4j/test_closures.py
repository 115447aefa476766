"""Closures, compiled to Cypher, follow walks as the local engine does, and never list paths."""

from contextlib import closing
from itertools import pairwise, permutations
from random import Random

import pytest

from reasoner import Reasoner, StoreError
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.grammar import parse, resolve
from reasoner.graph import VISIBLE, Split
from tests.adapters.neo4j.agreement import assert_agree, assert_random_queries_agree
from tests.generators import graph_of, random_graph

_PATIENCE_SECONDS = 60
"""A statement that lists the paths of a dense graph would never end."""


@pytest.fixture
def store(neo4j):
    with closing(Neo4jStore(neo4j.login, View(), writable=True)) as opened:
        yield opened


def answers(store, text):
    """Those of the server, which are checked against the local engine's."""
    graph = store.read().up_to(VISIBLE)
    found = store.answers(resolve(parse(text), graph), VISIBLE, graph, _PATIENCE_SECONDS)
    assert_agree(store, graph, parse(text))
    return sorted(map("".join, found))


def test_random_closures_agree_on_a_graph_with_cycles(store):
    random = Random(1)
    store.add(random_graph(random, entities=6, facts=22, splits=list(Split), properties=True))
    assert_random_queries_agree(store, store.read().up_to(VISIBLE), random, 8, closures=True)


def test_a_walk_may_repeat_a_fact_but_takes_none_that_is_false_or_hidden(store):
    untrue = ("b", "r", "c", 0.0), ("b", "r", "d", 1.0, Split.TEST)
    store.add(graph_of(("a", "r", "b"), ("b", "r", "a", 0.5), ("e", "r", "a"), *untrue))
    assert answers(store, "?x : r{3}(a, ?x) and r{5,}(?x, b)") == ["b"]
    assert answers(store, "?x, ?y : r*(?x, ?y) and not r+(?y, ?y)") == ["cc", "dd", "ee"]
    if store.connection.release >= (5, 6):
        assert answers(store, "?x : r{999}(?x, a)") == ["b", "e"]


def test_a_dense_graph_has_too_many_paths_to_list(store):
    store.add(graph_of(("z", "r", "a"), *((head, "r", tail) for head, tail in permutations("abcdefghij", 2))))
    text = "?y : r{2,}(a, ?w) and r(?w, ?x) and r(?y, ?x) and not r{1,40}(?x, ?y) and r*(?y, b)"
    assert answers(store, text) == ["z"]


@pytest.mark.parametrize("types", [(), ("LINK", "r")])
def test_a_walk_stays_within_what_is_attached(neo4j, types):
    neo4j.run("""
        CREATE (a:In {id: 'a'})-[:LINK {name: 'r'}]->(b:In {id: 'b'})-[:r]->(c:Also {id: 'c'})-[:r]->(a),
               (c)-[:r]->(:Out {id: 'o'})-[:r]->(d:In {id: 'd'})-[:r]->(b),
               (b)-[:PREDICTED {name: 'r'}]->(d), (b)-[:r {name: 's'}]->(d)
        WITH a UNWIND range(1, 12) AS n CREATE (a)-[:r]->(m:In {id: 'm' + n})
        WITH collect(m) AS dense UNWIND dense AS m UNWIND dense AS n CREATE (m)-[:r]->(n)
    """)
    view = View(node_labels=("In", "Also"), relationships=types, relation_from="name")
    with closing(Neo4jStore(neo4j.login, view, writable=False)) as store:
        assert answers(store, "?x : not r+(a, ?x) and not r+(?x, ?x) and r{2,}(?x, a)") == ["d"]


def test_the_server_keeps_to_the_timeout_and_is_spared_a_closure_between_variables(neo4j):
    with Reasoner.open(neo4j.workspace) as kg:
        kg.load([(f"e{head}", "r", f"e{tail}") for head, tail in pairwise(range(2000))])
        walks = " and ".join(f"r+(e0, ?{name})" for name in "xyz")
        with pytest.raises(StoreError, match="stopped at the timeout"):
            kg.ask(f"?x : {walks} and not (?x != ?y or ?y != ?z or ?x = ?z)", known=True, timeout=0.01)
        assert not kg.ask("?x : r+(?x, ?x)", known=True, timeout=0.01)
