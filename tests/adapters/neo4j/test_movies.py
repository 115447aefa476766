"""An analyst's questions about Neo4j's Movies graph, in our language and in idiomatic Cypher."""

import pytest

from reasoner import Reasoner

QUESTIONS = {
    "films of a decade": (
        "?m, ?m.released : Movie(?m) and ?m.released >= 1990 and ?m.released < 2000",
        "MATCH (m:Movie) WHERE 1990 <= m.released < 2000 RETURN m.title, m.released",
    ),
    "words in a title or a tagline": (
        '?m : ?m.title contains "matrix" or ?m.tagline ends with "LOVE."',
        """MATCH (m:Movie) WHERE toLower(m.title) CONTAINS 'matrix' OR toLower(m.tagline) ENDS WITH 'love.'
           RETURN m.title""",
    ),
    "the Toms, youngest first": (
        '?p, ?p.born : Person(?p) and ?p.name starts with "tom " order by ?p.born desc',
        "MATCH (p:Person) WHERE p.name STARTS WITH 'Tom ' RETURN p.name, p.born ORDER BY p.born DESC",
    ),
    "films of some years with their directors": (
        "?m, ?d : DIRECTED(?d, ?m) and ?m.released in [1975, 1986, 2003] order by ?m, ?d",
        """MATCH (d)-[:DIRECTED]->(m) WHERE m.released IN [1975, 1986, 2003]
           RETURN m.title, d.name ORDER BY m.title, d.name""",
    ),
    "good reviews": (
        """?p, ?m, REVIEWED(?p, ?m).rating as rating, REVIEWED(?p, ?m).summary :
           REVIEWED(?p, ?m).rating > 80 order by rating desc""",
        """MATCH (p)-[r:REVIEWED]->(m) WHERE r.rating > 80
           RETURN p.name, m.title, r.rating, r.summary ORDER BY r.rating DESC""",
    ),
    "who played Neo": (
        '?p, ?m : "Neo" in ACTED_IN(?p, ?m).roles',
        "MATCH (p)-[r:ACTED_IN]->(m) WHERE 'Neo' IN r.roles RETURN p.name, m.title",
    ),
    "an actor's roles": (
        '?m, ACTED_IN("Tom Hanks", ?m).roles : ACTED_IN("Tom Hanks", ?m) order by ?m.released, ?m',
        """MATCH (:Person {name: 'Tom Hanks'})-[r:ACTED_IN]->(m)
           RETURN m.title, r.roles ORDER BY m.released, m.title""",
    ),
    "several roles in one film": (
        "?p, ?m, count(ACTED_IN(?p, ?m).roles) as roles : ACTED_IN(?p, ?m) having roles > 2",
        "MATCH (p)-[r:ACTED_IN]->(m) WHERE size(r.roles) > 2 RETURN p.name, m.title, size(r.roles)",
    ),
    "people with no year of birth": (
        "?p, ?p.born : Person(?p) and not ?p.born = ?p.born",
        "MATCH (p:Person) WHERE p.born IS NULL RETURN p.name, p.born",
    ),
    "a cast by age, the unknown last": (
        '?p, ?p.born : ACTED_IN(?p, "Ninja Assassin") order by ?p.born desc',
        """MATCH (p)-[:ACTED_IN]->(:Movie {title: 'Ninja Assassin'})
           RETURN p.name, p.born ORDER BY p.born IS NULL, p.born DESC""",
    ),
    "directors who never acted and are not known to be young": (
        "?d : DIRECTED(?d, ?m) and not ?d.born > 1945 and not exists ?other . ACTED_IN(?d, ?other)",
        """MATCH (d)-[:DIRECTED]->() WHERE (d.born IS NULL OR d.born <= 1945) AND NOT (d)-[:ACTED_IN]->()
           RETURN DISTINCT d.name""",
    ),
    "the youngest in their films": (
        "?p, ?m, ?m.released - ?p.born as age : ACTED_IN(?p, ?m) order by age, ?p, ?m",
        """MATCH (p)-[:ACTED_IN]->(m) RETURN p.name, m.title, m.released - p.born AS age
           ORDER BY age, p.name, m.title LIMIT 5""",
    ),
    "actors much older than their director": (
        "?a, ?d : ACTED_IN(?a, ?m) and DIRECTED(?d, ?m) and ?a.born + 25 < ?d.born",
        """MATCH (a)-[:ACTED_IN]->()<-[:DIRECTED]-(d) WHERE a.born + 25 < d.born
           RETURN DISTINCT a.name, d.name""",
    ),
    "the busiest actors": (
        "?p, count(?m) as films : ACTED_IN(?p, ?m) order by films desc, ?p",
        "MATCH (p)-[:ACTED_IN]->(m) RETURN p.name, count(m) AS films ORDER BY films DESC, p.name LIMIT 7",
    ),
    "crowded years": (
        "?m.released as year, count(?m) as films : Movie(?m) having films >= 3 order by year",
        """MATCH (m:Movie) WITH m.released AS year, count(*) AS films WHERE films >= 3
           RETURN year, films ORDER BY year""",
    ),
    "ratings out of five": (
        """?m, avg(REVIEWED(?p, ?m).rating) / 20 as stars, sum(REVIEWED(?p, ?m).rating), count(?p) :
           REVIEWED(?p, ?m) order by stars desc""",
        """MATCH (p)-[r:REVIEWED]->(m)
           RETURN m.title, avg(r.rating) / 20 AS stars, sum(r.rating), count(p) ORDER BY stars DESC""",
    ),
    "long careers": (
        """?p, min(?m.released) as first, max(?m.released) as last : ACTED_IN(?p, ?m)
           having last - first > 15 order by last - first desc, ?p""",
        """MATCH (p)-[:ACTED_IN]->(m) WITH p, min(m.released) AS first, max(m.released) AS last
           WHERE last - first > 15 RETURN p.name, first, last ORDER BY last - first DESC, p.name""",
    ),
    "all actors in one row": (
        "count(?p), count(?p.born), avg(?p.born), min(?p.name) : ACTED_IN(?p, ?m)",
        """MATCH (p:Person) WHERE (p)-[:ACTED_IN]->()
           RETURN count(p), count(p.born), avg(p.born), min(p.name)""",
    ),
    "frequent co-stars": (
        """?a, ?b, count(?m) as together : ACTED_IN(?a, ?m) and ACTED_IN(?b, ?m) and ?a.name < ?b.name
           having together >= 3 order by together desc, ?a, ?b""",
        """MATCH (a)-[:ACTED_IN]->(m)<-[:ACTED_IN]-(b) WHERE a.name < b.name
           WITH a, b, count(m) AS together WHERE together >= 3
           RETURN a.name, b.name, together ORDER BY together DESC, a.name, b.name""",
    ),
    "each director's films and actors": (
        """?d, expected(?m), count(?a) as actors, avg(?m.released) : DIRECTED(?d, ?m) and ACTED_IN(?a, ?m)
           order by actors desc, ?d""",
        """MATCH (d)-[:DIRECTED]->(m) WITH d, count(m) AS films, avg(m.released) AS year
           MATCH (d)-[:DIRECTED]->()<-[:ACTED_IN]-(a)
           WITH d, films, year, count(DISTINCT a) AS actors
           RETURN d.name, films, actors, year ORDER BY actors DESC, d.name LIMIT 4""",
    ),
}


@pytest.fixture(scope="module")
def workspaces(data, neo4j_server, tmp_path_factory):
    """The graph as its script made it in Neo4j, and a copy in an embedded store."""
    if not (script := data / "movies" / "movies.cypher").exists():
        pytest.skip("REASONER_DATA has no movies/movies.cypher, which is Neo4j's Movies example")
    neo4j_server.reset()
    with (
        Reasoner.open(neo4j_server.workspace) as served,
        Reasoner.open(tmp_path_factory.mktemp("m")) as embedded,
    ):
        served.load(script)
        embedded.load(served.graph)
        yield served, embedded


def rounded(rows):
    return [[round(cell, 9) + 0.0 if type(cell) in (int, float) else cell for cell in row] for row in rows]


@pytest.mark.parametrize(("query", "cypher"), QUESTIONS.values(), ids=QUESTIONS)
def test_a_question_has_the_rows_of_idiomatic_cypher(workspaces, neo4j_server, query, cypher):
    served, embedded = workspaces
    expected, top = rounded(neo4j_server.run(cypher)), int(cypher.partition("LIMIT")[2] or 0)
    assert expected
    arranged = list if "order by" in query else lambda rows: sorted(rows, key=repr)
    for kg, known in (served, True), (served, False), (embedded, True), (embedded, False):
        answers = kg.ask(query, known=known, top=top)
        found = rounded(row[: len(expected[0])] for row in answers.to_table()[1])
        assert arranged(found) == arranged(expected), (kg.path, known)
