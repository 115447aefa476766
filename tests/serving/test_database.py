from reasoner import Reasoner
from tests.serving.running import serving, wait_until

ENDLESS = "count(?a) : ?a.name < ?b.name and ?b.name < ?c.name and ?c.name < ?d.name and ?d.name < ?a.name"
RUNNING = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery =~ '(?s)(?!SHOW).*MATCH.*'"


def test_a_graph_in_neo4j_is_served_as_cypher_changes_it_and_a_time_limit_reaches_it(neo4j, tmp_path):
    neo4j.run(
        "CREATE (:P {name: 'Ann', born: date('1990-02-28')})-[:KNOWS {since: 2001}]->(:P {name: 'Bob'})"
    )
    with Reasoner.open(tmp_path) as kg:
        kg.attach(neo4j.uri, key="name")
    with serving(tmp_path) as server:
        ann = server.got("entity", name="Ann")
        assert ann["properties"]["born"] == "1990-02-28"
        assert ann["relations"][0]["neighbours"][0]["properties"] == [{"since": 2001}]
        neo4j.run("MATCH (a {name: 'Ann'}) CREATE (a)-[:KNOWS]->(:P {name: 'Cy'})")
        neo4j.run("UNWIND range(1, 1000) AS n CREATE (:P {name: toString(n)})")
        assert server.names("?x : KNOWS(Ann, ?x)", known=True) == ["Bob", "Cy"]
        assert server.got("schema")["relations"][0]["facts"] == 2

        assert (
            "time limit" in server.post("/api/ask", json={"query": ENDLESS, "known": True, "timeout": 1}).text
        )
        wait_until(lambda: not neo4j.run(RUNNING))
        assert neo4j.password not in server.log
