"""From a database to arrays."""

import json
from collections.abc import Iterator

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.keys import key_words, word
from reasoner.adapters.neo4j.layout import CATALOG, Node, View
from reasoner.adapters.neo4j.names import name_properties
from reasoner.adapters.neo4j.nodes import Directory, Relationship
from reasoner.errors import StoreError
from reasoner.graph import Graph

FORMAT = 2
"""That of a catalog once properties are written. A reader of format 1 would raise only one parallel edge."""
PLAIN_FORMAT = 1


def read_graph(transaction: Transaction, view: View, lock: bool) -> Graph:
    """The graph that a view shows. With `lock`, wait for a load that is being committed."""
    catalog = read_catalog(transaction, lock)
    relations = {name: catalog[name] for name in view.relationships or catalog if name in catalog}
    return read_nodes(transaction, view).graph(_relationships(transaction, view), relations)


def read_catalog(transaction: Transaction, lock: bool) -> dict[str, str | None]:
    """The relations that we have written, with their labels. A lock is held until the transaction ends."""
    locking = "SET c.format = c.format" if lock else ""
    for written, relations in transaction.run(
        f"MATCH (c:{CATALOG}) {locking} RETURN c.format, c.relations"
    ).values():
        if written > FORMAT:
            raise StoreError(
                f"the graph has format {written}, and this release reads {FORMAT}: upgrade reasoner"
            )
        return dict(json.loads(relations))
    return {}


def read_nodes(transaction: Transaction, view: View) -> Directory:
    statement = f"""
        MATCH (n:{view.nodes})
        RETURN elementId(n), labels(n), [name IN keys(n) WHERE name IN $names | [name, n[name]]]
    """
    rows = transaction.run(statement, names=_telling_properties(transaction, view))
    return Directory((Node(node, labels, dict(values)) for node, labels, values in rows), view)


def _telling_properties(transaction: Transaction, view: View) -> list[str]:
    """Those that may be a key or a name. The others, such as embeddings, stay in the database."""
    labels, properties = (transaction.run(f"CALL db.{each}()").value() for each in ("labels", "propertyKeys"))
    likely = {*key_words(labels)}
    return [
        "document",
        *view.chosen_properties,
        *(name for each in view.identities for name in each.properties),
        *(name for name in properties if word(name) in likely),
        *name_properties(properties, labels),
    ]


def _relationships(transaction: Transaction, view: View) -> Iterator[Relationship]:
    # The driver's cost is by the record, so one record holds all that leave a node.
    fact = f"[{view.relation('r')}, elementId(t), r.confidence, r.split, r.document]"
    statement = f"MATCH (h:{view.nodes}) RETURN elementId(h), [(h)-[r:{view.types}]->(t) | {fact}]"
    for head, leaving in transaction.run(statement):
        for relation, tail, confidence, split, document in leaving:
            yield head, relation, tail, confidence, split, document
