"""Known answers on Neo4j, where the workspace holds verdicts and definitions that the database lacks."""

import pytest

from reasoner import QueryError, Reasoner
from tests.stores import with_values

FACTS = [("a", "r", "b", {"n": 1}), ("b", "r", "c", {"n": 2}), ("c", "r", "d", {"n": 4}), ("a", "s", "c", {})]
THEIRS = """
    CREATE (a {id: 'a'})-[:r {n: 1}]->({id: 'b'})-[:r {n: 2}]->(c {id: 'c'})-[:r {n: 4}]->({id: 'd'}),
           (a)-[:s]->(c)
"""


@pytest.fixture(params=["attached", "moved"])
def kg(request, neo4j, tmp_path):
    """It has verdicts on `r` and two definitions, from before the move if there is one."""
    with Reasoner.open(tmp_path) as opened:
        if request.param == "attached":
            neo4j.run(THEIRS)
            opened.attach(neo4j.uri)
        else:
            opened.load(with_values(edges=FACTS))
        opened.reject("b", "r", "c")
        opened.accept("b", "r", "d")
        opened.define("step", "?x, ?y : r(?x, ?y) or s(?x, ?y)", save=True)
        opened.define("above", "?x, ?y : s(?x, ?y) or s(?x, ?m) and above(?m, ?y)", save=True)
        if request.param == "moved":
            opened.load(with_values(edges=FACTS[:1]), neo4j=neo4j.uri)
        yield opened


def known(kg, query):
    return [(*each.ids, *each.values.values()) for each in kg.ask(query, known=True)]


def test_verdicts_count_wherever_a_query_reads_their_relation_and_never_reach_the_database(kg, neo4j, caplog):
    expected = {
        "?x : r(b, ?x)": [("d",)],
        "?x : r+(a, ?x)": [("b",), ("d",)],
        "?x : step(b, ?x)": [("d",)],
        "?x : r(?x, c).n > 0": [],
        "?x, sum(r(b, ?x).n) as n : s(a, ?x)": [("c", 0)],
    }
    assert {query: known(kg, query) for query in expected} == expected
    assert all(kg.cypher(query).text.startswith("// This statement does not see") for query in expected)
    assert "verdicts" in caplog.text
    assert kg.path_statistics("s", max_length=2) == []
    assert neo4j.run("MATCH ({id: 'b'})-[r]->(t) RETURN t.id, r.confidence") == [["c", None]]
    kg.reject("b", "r", "c", undo=True)
    kg.accept("b", "r", "d", undo=True)
    assert known(kg, "?x : r(b, ?x)") == [("c",)]
    assert kg.cypher("?x : r(b, ?x)").text.startswith("MATCH")


def test_the_database_still_answers_what_no_verdict_concerns(kg, monkeypatch):
    monkeypatch.delattr("reasoner.logic.asking.ask_known")
    assert known(kg, "?x : s+(a, ?x)") == [("c",)]
    assert kg.cypher("?x : s+(a, ?x)").text.startswith("MATCH")


def test_what_has_no_cypher_is_answered_all_the_same(kg):
    for query, reason, expected in [
        ("?x : above(a, ?x)", "the definition above is recursive", [("c",)]),
        ("?x : step{2}(a, ?x)", "a closure of the definition step", [("d",)]),
    ]:
        assert known(kg, query) == expected
        with pytest.raises(QueryError, match=reason):
            kg.cypher(query)
