"""Graphs shaped as Northwind, neosemantics and Graphiti shape them, and identifiers that last."""

import json
import re
import shlex

import pytest

from reasoner import Reasoner
from reasoner.adapters.inputs import read_graph
from reasoner.errors import InputError
from tests.adapters.neo4j.test_manual import PAGE
from tests.command import run

SHOP = """
    CREATE (chai:Product {productID: '1', productName: 'Chai', supplierID: '1', sku: 'C'}),
           (:Product {productID: '2', productName: 'Chang', supplierID: '1', sku: 'G'}),
           (:Supplier {supplierID: '1', companyName: 'Teas', contactName: 'Cy'})-[:SUPPLIES]->(chai),
           (:Order {orderID: '9', shipName: 'Teas'})-[:ORDERS]->(chai),
           (:Employee {employeeID: '1', firstName: 'Nan', lastName: 'Day', title: 'Seller'})
"""
SHOP_NAMES = {
    "Employee:1": "Nan Day",
    "Order:9": "Order:9",
    "Product:1": "Chai",
    "Product:2": "Chang",
    "Supplier:1": "Teas",
}
UNIQUE_SKU = "CREATE CONSTRAINT FOR (n:Product) REQUIRE n.sku IS UNIQUE"
RDF = """
    CREATE (:_GraphConfig {_handleVocabUris: 0}), (:_NsPrefDef {ns0: 'http://e.org/'}),
           (:_MapDef {_key: 'k'})-[:_IN]->(:_MapNs {_prefix: 'p'}),
           (:Resource:ns0__Person {uri: 'http://e.org/Bob'})-[:ns0__knows]->
           (:Resource:ns0__Person {uri: 'http://e.org/1', rdfs__label: 'Ada'})
"""
MEMORY = """
    CREATE (ada:Entity {uuid: 'a', name: 'Ada'}), (:Episodic {uuid: 'e', name: 'Chat'})-[:MENTIONS]->(ada),
           (ada)-[:RELATES_TO {name: 'WORKS_AT'}]->(:Entity {uuid: 'm', name: 'Mill'}),
           (ada)-[:RELATES_TO {name: 'LIKES', invalid_at: datetime()}]->(:Entity {uuid: 't', name: 'Tea'})
"""
RELEASED_ADDRESS = """\
{
  "uri": "%s",
  "user": "neo4j",
  "database": null,
  "writable": false,
  "view": {
    "key": null,
    "keys": {
      "Order": "orderID"
    },
    "label_from": "contactName",
    "node_labels": [],
    "relationships": []
  }
}
"""


def names(workspace):
    with Reasoner.open(workspace) as kg:
        entities = kg.graph.entities
    return {each: entities.name(number) for number, each in enumerate(entities)}


def known(query, workspace):
    with Reasoner.open(workspace) as kg:
        return sorted(answer.names[0] for answer in kg.ask(query, known=True))


def from_manual(words, neo4j, workspace):
    """Run the manual's one command that holds some words."""
    (line,) = re.findall(rf"^reasoner (.*{words}.*)$", PAGE.read_text(), re.MULTILINE)
    return run(*shlex.split(line.replace("bolt://localhost:7687", neo4j.uri)), "-w", workspace)


def load_script(text, folder, *options):
    (folder / "script.cypher").write_text(text)
    return run("load", folder / "script.cypher", "-w", folder / "w", *options)


def test_northwind_needs_no_option_and_a_later_constraint_shifts_nothing(neo4j, tmp_path):
    neo4j.run(SHOP)
    assert run("attach", neo4j.uri, "-w", tmp_path).stderr.splitlines() == [
        "Employee: key employeeID, label firstName+lastName",
        "Order: key orderID, no label",
        "Product: key productID, label productName",
        "Supplier: key supplierID, label companyName",
    ]
    assert "Teas" in from_manual("Chai", neo4j, tmp_path).stdout
    neo4j.run(UNIQUE_SKU)
    assert names(tmp_path) == SHOP_NAMES
    shown = ["--label-from", "Product=sku", "--label-from", "contactName"]
    assert "keeps its identifiers" in run("attach", neo4j.uri, *shown, "-w", tmp_path).stderr
    assert names(tmp_path) == SHOP_NAMES | {"Product:1": "C", "Product:2": "G", "Supplier:1": "Cy"}


def test_keys_come_from_the_constraint_that_serves_best(neo4j, tmp_path):
    unique = ["Seat row, n.place", "Person badge", "Person mail", "Actor stage", "Bus id", "Tram id"]
    for label, key in (each.split(maxsplit=1) for each in unique):
        neo4j.run(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE (n.{key}) IS UNIQUE")
    neo4j.run("""
        CREATE (al:Actor:Person {stage: 's', mail: 'al@x', badge: 5, name: 'Al'}), (:Person {mail: 'jo@x'}),
               (al)-[:HAS]->(:Seat {row: 1, place: 'A'}), (:Seat {row: 1, place: 'B'}),
               (:Bus {id: 1}), (:Bus {id: 2}), (:Tram {id: 1}), (:Ghost)
    """)
    notices = run("attach", neo4j.uri, "-w", tmp_path).stderr
    assert "Seat: key row+place, no label" in notices
    assert "numbers, which may change: Ghost#" in notices
    keyed = {each for each in names(tmp_path) if "#" not in each}
    assert keyed == {"Person:al@x", "Person:jo@x", "Seat:1/A", "Seat:1/B", "Bus:1", "Bus:2", "Tram:1"}
    assert known('?x : HAS(?x, "Seat:1/A")', tmp_path) == ["Al"]


def test_a_scripts_constraints_give_keys_to_its_new_labels_only(neo4j, tmp_path):
    failed = load_script(f"{UNIQUE_SKU}; {SHOP}; RETURN 1 / 0", tmp_path, "--neo4j", neo4j.uri)
    assert failed.returncode == 2
    first = names(tmp_path / "w")
    assert (first["Product:C"], first["Supplier:1"]) == ("Chai", "Teas")
    later = """
        CREATE CONSTRAINT FOR (n:Supplier) REQUIRE n.companyName IS UNIQUE;
        CREATE CONSTRAINT FOR (n:Boss) REQUIRE n.title IS UNIQUE;
        CREATE CONSTRAINT FOR (n:Shop) REQUIRE n.code IS UNIQUE;
        MATCH (n:Employee) SET n:Boss CREATE (:Shop {code: 'x', shopName: 'Corner'})
    """
    assert "Shop: key code, label shopName" in load_script(later, tmp_path).stderr
    assert names(tmp_path / "w") == first | {"Shop:x": "Corner"}


def test_a_workspace_that_the_first_release_attached_keeps_its_identifiers(neo4j, tmp_path):
    neo4j.run(UNIQUE_SKU)
    neo4j.run(SHOP)
    (workspace := tmp_path / "w").mkdir()
    (workspace / "workspace.json").write_text(json.dumps({"format": 1}))
    (workspace / "neo4j.json").write_text(RELEASED_ADDRESS % neo4j.uri)
    number = dict(neo4j.run("MATCH (n) RETURN coalesce(n.sku, labels(n)[0]), split(elementId(n), ':')[2]"))
    released = {
        "9": "9",
        "Seller": "Nan Day",
        f"Product#{number['C']}": "Chai",
        f"Product#{number['G']}": "Chang",
        f"Supplier#{number['Supplier']}": "Cy",
    }
    assert names(workspace) == released
    with Reasoner.open(workspace) as kg:
        kg.attach(neo4j.uri, key="Order=orderID", label_from="contactName")
    assert load_script("CREATE (:Shop {shopID: 1, name: 'Corner'})", tmp_path, "--neo4j", neo4j.uri).stdout
    assert names(workspace) == released | {"Corner": "Corner"}


def test_py2neo_takes_other_keys_only_where_id_name_and_title_fail(neo4j):
    py2neo = pytest.importorskip("py2neo")
    neo4j.run(UNIQUE_SKU)
    neo4j.run(SHOP)
    database = py2neo.Graph(neo4j.uri, auth=("neo4j", neo4j.password))
    try:
        assert set(read_graph(database).entities) == {
            "Seller",
            "Order:9",
            "Product:C",
            "Product:G",
            "Supplier:1",
        }
    finally:
        database.service.connector.close()
    nodes = py2neo.Node("Film", title="Heat", filmId=1) | py2neo.Node("Shop", shopId=1, shopName="Corner")
    assert set(read_graph(nodes).entities) == {"Heat", "Shop:1"}


def test_neosemantics_is_asked_without_prefixes_and_its_settings_are_no_entities(neo4j, tmp_path):
    neo4j.run(RDF)
    run("attach", neo4j.uri, "-w", tmp_path)
    assert names(tmp_path) == {"http://e.org/1": "Ada", "http://e.org/Bob": "Bob"}
    assert known("?x : Person(?x) and knows(?x, Ada)", tmp_path) == ["Bob"]
    with Reasoner.open(tmp_path) as kg:
        cypher = kg.cypher("?x : not knows(?x, Ada)")
    assert [node["uri"] for (node,) in neo4j.run(cypher.text, **cypher.parameters)] == ["http://e.org/1"]


def test_graphiti_is_read_by_the_names_on_its_edges(neo4j, tmp_path):
    neo4j.run(MEMORY)
    assert "attach with --relation-from name" in run("attach", neo4j.uri, "-w", tmp_path).stderr
    with Reasoner.open(tmp_path) as kg:
        assert kg.graph.relations.ids == ("MENTIONS", "RELATES_TO")
        kg.attach(neo4j.uri, relation_from="name")
        assert kg.graph.relations.ids == ("LIKES", "MENTIONS", "WORKS_AT")
        with pytest.raises(InputError, match="its own meaning"):
            kg.attach(neo4j.uri, relation_from="split")
    notices = from_manual("--relation-from", neo4j, tmp_path).stderr
    assert "RELATES_TO: relation name, on 2 of 2" in notices
    assert "may no longer hold, but are read as facts: 1" in notices
    assert names(tmp_path) == {"a": "Ada", "m": "Mill", "t": "Tea"}
    assert known("?x : WORKS_AT(Ada, ?x)", tmp_path) == ["Mill"]
    assert (
        "No relationship has a 'uuid'"
        in run("attach", neo4j.uri, "--relation-from", "uuid", "-w", tmp_path).stderr
    )
