"""From a database to arrays."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from reasoner.adapters.neo4j.connection import Connection, Transaction, for_each
from reasoner.adapters.neo4j.keys import key_words, word
from reasoner.adapters.neo4j.layout import CATALOG, Node, View
from reasoner.adapters.neo4j.names import name_properties
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.adapters.neo4j.properties.listing import Listing, list_properties
from reasoner.adapters.neo4j.relationships import read_relationships
from reasoner.errors import StoreError
from reasoner.graph import Graph

FORMAT = 2
"""That of a catalog once properties are written. A reader of format 1 would raise only one parallel edge."""
PLAIN_FORMAT = 1


def read_graph(
    connection: Connection, transaction: Transaction, view: View
) -> tuple[Graph, Directory, Listing]:
    """The graph that a view shows, its nodes, and the names of its properties.

    The nodes keep us busy, so the server visits the relationships meanwhile, in further transactions.
    """
    catalog, numbers = read_catalog(transaction, lock=False), _node_numbers(transaction, view)
    listed = {name: catalog[name] for name in view.relationships or catalog if name in catalog}
    with ThreadPoolExecutor(1) as pool:
        leaving = pool.submit(connection.read, lambda each: read_relationships(each, view, numbers))
        directory = _directory(transaction, view, numbers)
        graph, listing = directory.graph(), list_properties(transaction, view)
    found = leaving.result().among([node for _, node in directory.in_order])
    graph = replace(graph, relations=directory.relations(dict.fromkeys(found.relations) | listed))
    return found.within(graph), directory, listing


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
    return _directory(transaction, view, _node_numbers(transaction, view))


def _node_numbers(transaction: Transaction, view: View) -> list[int]:
    return list(transaction.run(f"MATCH (n:{view.nodes}) RETURN collect(id(n))").value()[0])


def _directory(transaction: Transaction, view: View, numbers: list[int]) -> Directory:
    # The driver takes far longer over many records than over one that holds them.
    statement = """
        MATCH (n) WHERE id(n) = row[0]
        WITH n, [name IN keys(n) WHERE name IN $names | [name, n[name]]] AS held
        RETURN collect([elementId(n), labels(n), held, id(n)])
    """
    names = _telling_properties(transaction, view)
    rows = (row for (batch,) in for_each(transaction, zip(numbers), statement, names=names) for row in batch)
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
