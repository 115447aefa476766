"""A workspace's life on Neo4j: its own server, a user's server, and scripts."""

import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from random import Random

import psutil
import pytest

from reasoner.adapters.neo4j.launchers import Java, waited
from reasoner.adapters.store import Added
from reasoner.api import Reasoner
from reasoner.errors import ReasonerError, StoreError
from reasoner.grammar import quote
from tests.command import run
from tests.contents import properties_of
from tests.generators import graph_of, random_graph
from tests.stores import AWKWARD, contents, furnished

APOC_EXPORT = """\
:begin
CREATE CONSTRAINT person_name FOR (node:Person) REQUIRE (node.name) IS UNIQUE;
CREATE CONSTRAINT UNIQUE_IMPORT_NAME FOR (node:`UNIQUE IMPORT LABEL`)
REQUIRE (node.`UNIQUE IMPORT ID`) IS UNIQUE;
:commit
CALL db.awaitIndexes(300);
:begin
UNWIND [{name:"Ada; \\"the first\\"", properties:{born:1815}}] AS row
CREATE (n:Person{name: row.name}) SET n += row.properties;
:param rows => [{_id:1, properties:{title:"Notes"}}]
UNWIND $rows AS row
CREATE (n:`UNIQUE IMPORT LABEL`{`UNIQUE IMPORT ID`: row._id}) SET n += row.properties SET n:Book;
:commit
:begin
MATCH (start:Person), (end:`UNIQUE IMPORT LABEL`{`UNIQUE IMPORT ID`: 1}) CREATE (start)-[:WROTE]->(end);
:commit
:begin
MATCH (n) DETACH DELETE n;
:rollback
MATCH (n:`UNIQUE IMPORT LABEL`) WITH n LIMIT 20000 REMOVE n:`UNIQUE IMPORT LABEL` REMOVE n.`UNIQUE IMPORT ID`;
:use neo4j
DROP CONSTRAINT UNIQUE_IMPORT_NAME;
"""


def load_script(text, folder, workspace, *options):
    (folder / "script.cypher").write_text(text)
    return run("load", folder / "script.cypher", "-w", workspace, *options)


def stored(workspace):
    with Reasoner.open(workspace) as kg:
        return contents(kg.graph)


def test_a_script_needs_neo4j(tmp_path):
    done = load_script("CREATE (n)", tmp_path, tmp_path / "w")
    assert done.returncode == 2
    assert "reasoner neo4j start" in done.stderr


def test_an_apoc_export_loads(neo4j, tmp_path):
    done = load_script(APOC_EXPORT, tmp_path, neo4j.workspace)
    assert "entities: 2, relations: 1, facts: 1" in done.stdout, done.stderr
    graph = stored(neo4j.workspace)
    assert [fact[:3] for fact in graph["facts"]] == [('Ada; "the first"', "WROTE", "Notes")]
    assert graph["types"] == {('Ada; "the first"', "Person"), ("Notes", "Book")}


def test_a_failing_script_names_its_line_and_what_was_committed(neo4j, tmp_path):
    script = (
        "CREATE ({id: 1});\nCREATE ({id: 2});\n:begin\nCREATE ({id: 3});\n\nRETURN 1 / 0;\n:commit\nCREATE ()"
    )
    done = load_script(script, tmp_path, neo4j.workspace)
    assert done.returncode == 2
    assert "script.cypher, line 6" in done.stderr
    assert "2 statements, the last on line 2" in done.stderr
    assert set(stored(neo4j.workspace)["entities"]) == {"1", "2"}


def test_a_script_for_another_database_is_refused_before_it_runs(neo4j, tmp_path):
    assert "line 2" in load_script("CREATE ();\n:use system", tmp_path, neo4j.workspace).stderr
    assert not stored(neo4j.workspace)["entities"]


def test_a_script_that_calls_a_missing_plugin_is_refused_before_it_runs(neo4j, tmp_path):
    script = "CREATE ();\nCREATE ({id: apoc.create.uuid()})"
    told = load_script(script, tmp_path, neo4j.workspace).stderr
    assert "line 2: this statement calls the APOC plugin, and the workspace's own Neo4j comes without" in told
    told = load_script(script, tmp_path, tmp_path / "w", "--neo4j", neo4j.uri).stderr
    assert f"APOC plugin, and Neo4j at {neo4j.uri} lacks it" in told
    assert not stored(neo4j.workspace)["entities"]


def test_load_csv_reads_files_beside_the_script_and_no_others(neo4j, tmp_path):
    (folder := tmp_path / "scripts").mkdir()
    (folder / "my people.csv").write_text("name\nAda\nBob\n")
    (tmp_path / "outside.csv").write_text("name\nEve\n")
    script = """LOAD CSV WITH HEADERS FROM 'file:///%s' AS row
        CALL { WITH row CREATE ({name: row.name}) } IN TRANSACTIONS"""
    assert load_script(script % "my%20people.csv", folder, neo4j.workspace).returncode == 0
    for outside in ("../outside.csv", tmp_path / "outside.csv"):
        assert load_script(script % outside, folder, neo4j.workspace).returncode == 2
    assert set(stored(neo4j.workspace)["entities"]) == {"Ada", "Bob"}
    imports = neo4j.workspace / "neo4j" / "import"
    assert not list(imports.iterdir())
    (imports / "my people.csv").write_text("name\nCy\n")
    assert "move that file away" in load_script(script % "my%20people.csv", folder, neo4j.workspace).stderr
    (imports / "my people.csv").unlink()


def test_printed_cypher_is_a_script_whatever_its_names_hold(neo4j, tmp_path):
    with Reasoner.open(neo4j.workspace) as kg:
        kg.load(graph_of(*((name, AWKWARD[3], "hub") for name in AWKWARD)))
        cypher = kg.cypher(
            "?x : " + " and ".join(f"{quote(AWKWARD[3])}({quote(name)}, ?x)" for name in AWKWARD[:8])
        )
    script = str(cypher).replace("RETURN DISTINCT x.id AS x", "CREATE ({id: 'found ' + x.id})")
    assert load_script(script, tmp_path, neo4j.workspace).returncode == 0
    assert "found hub" in stored(neo4j.workspace)["entities"]


def test_a_users_database_takes_the_graph_and_shows_its_own_data_only_after_a_script(neo4j, tmp_path):
    neo4j.run("CREATE (:Entity {id: 'a'})-[:r]->(:Entity {id: 'theirs'})")
    workspace = tmp_path / "w"
    with Reasoner.open(workspace) as kg:
        kg.load([("a", "r", "b")])
        with pytest.raises(ReasonerError, match="a graph of its own"):
            kg.attach(neo4j.uri)
        kg.load([("b", "r", "c")], neo4j=neo4j.uri)
    assert stored(workspace) == contents(graph_of(("a", "r", "b"), ("b", "r", "c")))
    assert load_script("CREATE ({id: 'd'})", tmp_path, workspace).returncode == 0
    assert set(stored(workspace)["entities"]) == {"a", "b", "c", "d", "Entity:a", "theirs"}


def test_a_workspace_takes_its_properties_to_neo4j_and_a_script_counts_those_that_it_adds(neo4j, tmp_path):
    graph = random_graph(Random(0), relations=1, facts=4, properties=True)
    (script := tmp_path / "more.cypher").write_text(
        "CREATE (n {id: 'new', born: 1815}), (n)-[:r0 {n: 1}]->(n), (n)-[:r0 {n: 2}]->(n), (n)-[:r0]->(n)"
    )
    with Reasoner.open(tmp_path / "w") as kg:
        kg.load(graph)
        kg.load([("e0", "plain", "e1")], neo4j=neo4j.uri)
    with Reasoner.open(tmp_path / "w") as kg:
        assert properties_of(kg.graph) == properties_of(graph)
        assert kg.load(script).added == Added(entities=1, facts=1, properties=4, parallel=1)
        assert "born" in kg.graph.properties


def test_a_graph_is_stored_as_a_neo4j_user_would_browse_it(neo4j):
    with Reasoner.open(neo4j.workspace) as kg:
        kg.load(furnished())
    found = neo4j.run(
        "MATCH (a:Person:Author {document: 'news'})-[r:r {split: 'test'}]->(b) "
        "RETURN a.name, r.confidence, b.id"
    )
    assert found == [["Ada", 0.1, "b"]]


def test_the_cypher_of_the_embedded_store_runs_once_the_graph_is_in_neo4j(neo4j, tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(furnished())
        cypher = kg.cypher("?x : not knows(Ada, ?x) and not Person(?x)")
        kg.load(furnished(), neo4j=neo4j.uri)
    assert neo4j.run(cypher.text, **cypher.parameters) == [["alone"]]


def test_two_writers_at_once_double_nothing(neo4j, tmp_path):
    def load(name):
        with Reasoner.open(tmp_path / name) as kg:
            return kg.load([(f"e{n}", "r", f"e{n + 1}") for n in range(2000)], neo4j=neo4j.uri).added.facts

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(load, "ab")) == [0, 2000]
    assert neo4j.run("MATCH ()-[r]->() RETURN count(r)") == [[2000]]


def test_the_server_is_private(neo4j):
    home = neo4j.workspace / "neo4j"
    sockets = Java(home).process().net_connections()
    assert [
        each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == psutil.CONN_LISTEN
    ] == ["127.0.0.1"]
    assert stat.S_IMODE((home / "password").stat().st_mode) == 0o600


def test_a_copy_of_a_workspace_never_stops_the_originals_server(neo4j, tmp_path):
    shutil.copytree(neo4j.workspace, tmp_path / "copy", ignore=shutil.ignore_patterns("data"))
    assert "not running" in run("neo4j", "stop", "-w", tmp_path / "copy").stdout
    assert neo4j.login


def test_starting_moves_the_embedded_graph_and_stopping_keeps_it(neo4j):
    workspace = neo4j.workspace
    (workspace / "neo4j.json").unlink()
    with Reasoner.open(workspace) as kg:
        kg.load(furnished())
    assert "Moved 2 facts" in run("neo4j", "start", "--no-docker", "-w", workspace).stderr
    for embedded in workspace.glob("graph.sqlite*"):
        embedded.unlink()
    uri = neo4j.uri
    assert "has stopped" in run("neo4j", "stop", "-w", workspace).stdout
    assert "run `reasoner neo4j start`" in run("info", "-w", workspace).stderr
    assert uri in run("neo4j", "start", "--no-docker", "-w", workspace).stdout
    assert stored(workspace) == contents(furnished())


def test_a_server_killed_during_a_load_loses_and_doubles_nothing(neo4j, monkeypatch):
    monkeypatch.setattr("reasoner.adapters.neo4j.connection._RETRY_SECONDS", 0)
    monkeypatch.setattr("reasoner.adapters.neo4j.changes.memory.room", lambda *_: 20_000_000)
    rows = [(f"e{n % 997}", "r", f"e{n // 997}") for n in range(20_000)]
    partly = "MATCH ()-[r]->() WITH count(r) AS facts WHERE facts > 4 RETURN facts"
    with Reasoner.open(neo4j.workspace) as kg, ThreadPoolExecutor() as pool:
        kg.load(furnished())
        loading = pool.submit(kg.load, rows)
        assert waited(lambda: neo4j.run(partly), 120)
        (process := Java(neo4j.workspace / "neo4j").process()).kill()
        assert isinstance(loading.exception(), StoreError)
        process.wait(60)
        neo4j.start()
        assert contents(kg.graph) == contents(furnished())
        assert kg.load(rows).added.facts == len(rows)
    assert neo4j.run("MATCH ()-[r]->() RETURN count(r)") == [[len(rows) + 4]]


def test_without_docker_or_java_starting_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.delenv("REASONER_NEO4J_VERSION", raising=False)
    assert "needs Docker, or Java 17" in run("neo4j", "start", "-w", tmp_path).stderr
    assert not (tmp_path / "neo4j.json").exists()


def test_dwie_comes_back_with_its_documents_and_types(neo4j, data):
    from reasoner.adapters.inputs import read_graph

    with Reasoner.open(neo4j.workspace) as kg:
        kg.load(data / "dwie")
        assert contents(kg.graph) == contents(read_graph(data / "dwie"))
    by_split = dict(neo4j.run("MATCH (h)-[r]->(t) WHERE h.document = t.document RETURN r.split, count(r)"))
    assert by_split == {"train": 14_386, "valid": 2_620, "test": 2_453}
