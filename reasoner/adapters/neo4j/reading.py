"""From a database to arrays."""

import json

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.keys import key_words, word
from reasoner.adapters.neo4j.layout import CATALOG, Node, View
from reasoner.adapters.neo4j.names import name_properties
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.adapters.neo4j.relationships import read_relationships
from reasoner.errors import StoreError
from reasoner.graph import Graph

FORMAT = 2
"""That of a catalog once properties are written. A reader of format 1 would raise only one parallel edge."""
PLAIN_FORMAT = 1


def read_graph(transaction: Transaction, view: View, lock: bool) -> tuple[Graph, Directory]:
    """The graph that a view shows, and its nodes. With `lock`, wait for a load that is being committed."""
    catalog = read_catalog(transaction, lock)
    relations = {name: catalog[name] for name in view.relationships or catalog if name in catalog}
    directory = read_nodes(transaction, view)
    found = read_relationships(transaction, view, [node for _, node in sorted(directory.nodes.items())])
    return found.within(directory.graph(dict.fromkeys(found.relations) | relations)), directory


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
        RETURN elementId(n), labels(n), [name IN keys(n) WHERE name IN $names | [name, n[name]]], id(n)
    """
    rows = transaction.run(statement, names=_telling_properties(transaction, view))
    return Directory((Node(node, labels, dict(values), id_) for node, labels, values, id_ in rows), view)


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
