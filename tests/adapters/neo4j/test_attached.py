"""Graphs that someone else wrote, read as they are."""

from contextlib import closing
from random import Random

import numpy as np
import pytest

from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.adapters.store import Added
from reasoner.api import Reasoner
from reasoner.errors import ReasonerError, StoreError
from reasoner.grammar import parse, resolve
from reasoner.graph import GraphBuilder, Split
from reasoner.graph.path_counter import PathCounter
from reasoner.graph.paths import PathRequest, PathScope
from tests.command import run
from tests.contents import triples_of
from tests.generators import graph_of
from tests.stores import assert_random_formulas_agree, contents

UNTIDY = """
    CREATE (ada:Person:Author {id: 1, name: 'Ada'}), (town:Town {id: 1, name: 'Bath', code: 'BA'}),
           (jo:Person {name: 'Jo'}), (namesake:Person {name: 'Jo'}), (book:Book {title: 'Notes'}), (blank),
           (ada)-[:LIVES_IN {confidence: 0.25}]->(town), (ada)-[:LIVES_IN {confidence: 0.5}]->(town),
           (jo)-[:LIVES_IN {confidence: 85, split: 3, document: [1]}]->(town),
           (namesake)-[:LIVES_IN {confidence: 0}]->(town), (ada)-[:WROTE {confidence: 'high'}]->(book),
           (jo)-[:KNOWS]->(ada), (jo)-[:KNOWS]->(namesake), (jo)-[:KNOWS]->(jo), (blank)-[:KNOWS]->(jo),
           (namesake)-[:KNOWS {split: 'test'}]->(ada), (blank)-[:KNOWS]->(ada),
           (namesake)-[:PREDICTED]->(book), (jo)-[:PREDICTED {`k ind`: 'KNOWS'}]->(ada)
"""
# Relations on the edge: beside a type of the same name, twice over, and with values that are no names.
NAMED = """
    MATCH (ada:Author), (town:Town), (book:Book), (jo:Person)-[:KNOWS]->(jo)
    CREATE (ada)-[:LINK {`k ind`: 'KNOWS'}]->(jo), (jo)-[:LINK {`k ind`: 'KNOWS'}]->(ada),
           (ada)-[:KNOWS {`k ind`: "it's"}]->(book), (jo)-[:LINK {`k ind`: 7}]->(book),
           (jo)-[:LINK {`k ind`: ''}]->(town), (town)-[:LINK {`k ind`: ['a']}]->(ada),
           (book)-[:LINK {`k ind`: 'PREDICTED', split: 'valid'}]->(town)
"""
DUMP = "MATCH (n:!ReasonerCatalog&!ReasonerEntity) RETURN labels(n), properties(n) ORDER BY n"


@pytest.fixture
def kg(neo4j, tmp_path):
    neo4j.run(UNTIDY)
    with Reasoner.open(tmp_path / "attached") as opened:
        opened.attach(neo4j.uri)
        yield opened


def named_facts(graph):
    rows = contents(graph)
    return sorted((rows["entities"][h][0], r, rows["entities"][t][0], c) for h, r, t, c, *_ in rows["facts"])


def test_relationships_are_read_as_if_they_were_stated_one_by_one_in_order(neo4j, monkeypatch):
    """Saved models and caches know a graph by the order of its rows."""
    monkeypatch.setattr("reasoner.adapters.neo4j.relationships._HEADS_AT_ONCE", 2)
    random, builder = Random(0), GraphBuilder()
    choices = "rs", "abcd", "abcd", [0, 0.25, 1], list(Split), ["", "x", "y", "z"]
    rows = [tuple(map(random.choice, choices)) for _ in range(200)]
    neo4j.run("UNWIND ['d', 'b', 'a', 'c'] AS id CREATE (:In {id: id})-[:outside]->(:Out)")
    neo4j.run(
        """UNWIND $rows AS row MATCH (h {id: row[1]}), (t {id: row[2]})
           CREATE (h)-[:LINK {name: row[0], confidence: row[3], split: row[4], document: row[5]}]->(t)""",
        rows=[(*row[:4], str(row[4]), row[5]) for row in rows],
    )
    for entity in "abcd":
        builder.add_entity(entity)
    for relation, head, tail, confidence, split, document in sorted(rows):
        builder.add_fact(head, relation, tail, confidence, split, document or None)
    with closing(Neo4jStore(neo4j.login, View(node_labels=("In",), relation_from="name"), False)) as store:
        found, expected = store.read(), builder.build()
    assert (found.relations.ids, found.documents.ids) == (expected.relations.ids, expected.documents.ids)
    np.testing.assert_equal(vars(found.facts), vars(expected.facts))


def test_labels_become_types_and_relationships_facts(kg):
    graph = kg.graph
    assert (len(graph.entities), graph.size) == (6, 10)
    assert graph.relations.ids == ("KNOWS", "LIVES_IN", "WROTE")
    assert {("Author:1", "Author"), ("Author:1", "Person"), ("Town:1", "Town")} < contents(graph)["types"]
    assert [fact for fact in named_facts(graph) if fact[1] != "KNOWS"] == [
        ("Ada", "LIVES_IN", "Bath", 0.5),
        ("Ada", "WROTE", "Notes", 1.0),
        ("Jo", "LIVES_IN", "Bath", 0.0),
        ("Jo", "LIVES_IN", "Bath", 1.0),
    ]


def test_attaching_and_asking_commit_nothing(neo4j, tmp_path):
    neo4j.run(UNTIDY)
    with closing(Neo4jStore(neo4j.login, View(), writable=False)) as store:
        before = store.revision()
        told = run("attach", neo4j.uri, "-w", tmp_path).stdout
        assert "6 entities, 3 relations, 10 facts, 7 properties" in told
        assert "Notes" in run("ask", "?x : WROTE(Ada, ?x)", "--known", "-w", tmp_path).stdout
        (tmp_path / "more.tsv").write_text("a\tr\tb\n")
        (tmp_path / "more.cypher").write_text("CREATE (n)")
        for name in ("more.tsv", "more.cypher"):
            assert "read-only" in run("load", tmp_path / name, "-w", tmp_path).stderr
        assert store.revision() == before


def test_a_key_keeps_its_type_and_the_printed_cypher_runs_as_a_script(kg, neo4j, tmp_path):
    cypher = kg.cypher("?x : WROTE(Ada, ?x)")
    assert cypher.parameters["c1"] == 1
    assert [node["title"] for (node,) in neo4j.run(cypher.text, **cypher.parameters)] == ["Notes"]
    (tmp_path / "query.cypher").write_text(str(cypher))
    assert run("load", tmp_path / "query.cypher", "-w", neo4j.workspace).returncode == 0


def test_changes_since_the_last_read_are_seen(kg, neo4j):
    first = kg.graph
    assert kg.graph is first
    neo4j.run("MATCH (b:Book) SET b.title = 'Letters'")
    assert "Letters" in kg.graph.entities
    assert kg.cypher("?x : WROTE(?x, Letters)").parameters["c1"] == "Letters"


def test_keys_labels_and_filters_are_options(neo4j, tmp_path):
    neo4j.run(UNTIDY)
    options = ["--key", "Town=code", "--label-from", "id", "--node-label", "Author", "--node-label", "Town"]
    assert run("attach", neo4j.uri, *options, "--relationship", "LIVES_IN", "-w", tmp_path).returncode == 0
    with Reasoner.open(tmp_path) as kg:
        assert contents(kg.graph)["facts"] == [("1", "LIVES_IN", "BA", 0.5, Split.TRAIN, None)]
        assert kg.graph.entities.labels == {"BA": "1"}
        with pytest.raises(ReasonerError, match="never read as facts"):
            kg.attach(neo4j.uri, relationships="PREDICTED")


def test_a_mistyped_option_gets_a_notice(neo4j, tmp_path):
    neo4j.run(UNTIDY)
    notices = run("attach", neo4j.uri, "--key", "isbm", "--node-label", "Persn", "-w", tmp_path).stderr
    assert "isbm" in notices
    assert "Persn" in notices


@pytest.mark.parametrize(
    "view",
    [
        View(),
        View(node_labels=("Person", "Town"), relationships=("KNOWS", "LIVES_IN")),
        View(relation_from="k ind"),
    ],
    ids=["all", "some", "relations on the edge"],
)
def test_answers_and_path_statistics_equal_those_in_memory(neo4j, view):
    neo4j.run(UNTIDY)
    neo4j.run(NAMED)
    with closing(Neo4jStore(neo4j.login, view, writable=False)) as store:
        graph = store.read()
        assert_random_formulas_agree(store, graph, Random(len(graph.entities)))
        for request in (PathRequest("KNOWS", ("Author", "Person")), PathRequest("KNOWS", max_degree=6)):
            assert (
                store.path_statistics(request, PathScope(Split.TEST))
                == PathCounter(graph).count(request)
                != {}
            )
        request, first = (
            PathRequest("KNOWS"),
            min(each for each in triples_of(graph) if each[1] == "KNOWS" and each[0] != each[2]),
        )
        scope = PathScope(Split.TEST, frozenset([first]))
        found = store.path_statistics(request, scope)
        assert found == PathCounter.within(graph, scope).count(request) != PathCounter(graph).count(request)


def test_a_relation_on_the_edge_is_its_text_or_else_the_type(neo4j):
    neo4j.run(UNTIDY)
    neo4j.run(NAMED)
    with closing(Neo4jStore(neo4j.login, View(relation_from="k ind"), writable=True)) as store:
        assert store.read().relations.ids == ("7", "KNOWS", "LINK", "LIVES_IN", "PREDICTED", "WROTE", "it's")
        assert store.add(graph_of(("Author:1", "it's", "Notes"), ("Notes", "it's", "Notes"))) == Added(
            facts=1
        )
        query = resolve(parse("""?x : "it's"(?x, Notes)"""), store.read())
        assert store.answers(query, Split.TRAIN) == {("Author:1",), ("Notes",)}
        assert "it's" not in store.cypher(query, Split.TRAIN).text


def test_facts_are_added_beside_other_peoples_data_which_never_changes(neo4j):
    neo4j.run(UNTIDY)
    nodes = neo4j.run(DUMP)
    with closing(Neo4jStore(neo4j.login, View(), writable=True)) as store:
        more = graph_of(("Author:1", "LIVES_IN", "Town:1", 0.75), ("new", "WROTE", "Notes"))
        assert store.add(more) == Added(entities=1, facts=1, raised=1)
        assert store.add(more) == Added()
        query = resolve(parse("?x : WROTE(?x, Notes)"), store.read())
        assert store.answers(query, Split.TRAIN) == {("Author:1",), ("new",)}
        typed = GraphBuilder()
        typed.add_type("Notes", "Classic")
        with pytest.raises(StoreError, match="did not write"):
            store.add(typed.build())
        with pytest.raises(StoreError, match="reserved"):
            store.add(graph_of(("a", "PREDICTED", "b")))
    assert neo4j.run(DUMP) == nodes
    confidences = neo4j.run("MATCH (:Author)-[r:LIVES_IN]->() RETURN r.confidence ORDER BY r.confidence")
    assert confidences == [[0.25], [0.5], [0.75]]
