"""Plain copies. py2neo is past its end of life, so its server is read with the official driver."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import py2neo

from reasoner.adapters.formats.property_graph.values import (
    SHORTEST_EMBEDDING,
)
from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.constraints import informed
from reasoner.adapters.neo4j.keys import USUAL_KEYS, identity
from reasoner.adapters.neo4j.layout import Node, View
from reasoner.adapters.neo4j.login import Login
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.adapters.neo4j.properties.values import is_list
from reasoner.adapters.neo4j.reading import read_catalog, read_nodes
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.errors import InputError

Values = Mapping[str, Any]


class Relationship(NamedTuple):
    element_id: str
    head: str
    relation: str
    tail: str
    values: Values


class Copy(NamedTuple):
    """Nodes and relationships, by their element ids."""

    directory: Directory
    values: Mapping[str, Values]
    relationships: Sequence[Relationship]
    relations: Mapping[str, str | None] = {}
    embeddings: Mapping[str, int] = {}
    """The size of each that was left in the database."""


def of_database(given: py2neo.Graph) -> Copy:
    profile = given.service.profile
    if profile.protocol != "bolt":
        raise InputError("open the py2neo Graph with a bolt:// address, not an HTTP one")
    login = Login(f"{profile.scheme}://{profile.address}", profile.user, profile.password, given.name)
    with closing(Neo4jStore(login, View(), writable=False)) as store:
        view = informed(View(), store.connection)
        return store.turns.read(lambda transaction: _copied(transaction, view))


def _copied(transaction: Transaction, view: View) -> Copy:
    view = _sparing(view, read_nodes(transaction, view).nodes.values())
    embeddings, nodes = _embeddings(transaction, view), f"MATCH (n:{view.nodes})"
    pairs = "[key IN keys(n) WHERE NOT key IN $embeddings | [key, n[key]]]"
    rows = transaction.run(f"{nodes} RETURN elementId(n), {pairs}", embeddings=list(embeddings))
    values = {node: dict(found) for node, found in rows}
    relationship = f"[elementId(r), elementId(n), {view.relation('r')}, elementId(t), properties(r)]"
    rows = transaction.run(f"{nodes} RETURN [(n)-[r:{view.types}]->(t) | {relationship}]")
    relationships = [Relationship(*each) for (leaving,) in rows for each in leaving]
    catalog = read_catalog(transaction, lock=False)
    return Copy(read_nodes(transaction, view), values, relationships, catalog, embeddings)


def _embeddings(transaction: Transaction, view: View) -> dict[str, int]:
    """What `embedding_size` would find, but before the vectors have left the server."""
    is_float = "toString(value[0]) =~ '-?[0-9]+[.][0-9E-]+'"
    size = f"CASE WHEN NOT {is_list('value')} THEN 0 WHEN {is_float} THEN size(value) ELSE 0 END"
    statement = f"""
        MATCH (n:{view.nodes}) UNWIND keys(n) AS key WITH key, n[key] AS value
        WITH key, collect(DISTINCT {size}) AS sizes
        WHERE size(sizes) = 1 AND sizes[0] >= {SHORTEST_EMBEDDING} RETURN key, sizes[0] ORDER BY key
    """
    return dict(transaction.run(statement).values())


def of_subgraph(given: py2neo.Subgraph) -> Copy:
    """Its parts come in no fixed order, and py2neo repeats those that touch the node with the number 0."""
    ordered = sorted(given.nodes, key=lambda node: repr((sorted(node.labels), sorted(node.items()))))
    numbers = {node: _number(node, place) for place, node in enumerate(ordered)}
    nodes = {number: Node(number, tuple(node.labels), dict(node)) for node, number in numbers.items()}
    ordered = sorted(given.relationships, key=lambda each: repr(sorted(each.items())))
    relationships = [
        Relationship(
            number, numbers[each.start_node], type(each).__name__, numbers[each.end_node], dict(each)
        )
        for number, each in {_number(each, place): each for place, each in enumerate(ordered)}.items()
    ]
    directory = Directory(nodes.values(), _sparing(View(), nodes.values()))
    return Copy(directory, {number: node.properties for number, node in nodes.items()}, relationships)


def _number(element: py2neo.Node | py2neo.Relationship, place: int) -> str:
    return f"new{place}" if element.identity is None else str(element.identity)


def _sparing(view: View, nodes: Iterable[Node]) -> View:
    """The view with other keys than `id`, `name` and `title` only for the labels where those fail.

    A copy remembers no view, so this is what lets a graph that is loaded again meet its earlier self.
    """
    plain = replace(view, identities=(), guess_keys=False)
    usual, needed = Directory(nodes, plain), set()
    for node in (usual.nodes[each] for each in usual.numbered):
        if (found := identity(node, view)) and (found.prefixed or found.properties[0] not in USUAL_KEYS):
            needed.add(found._replace(label=found.label or min(node.types, default="")))
    return replace(plain, identities=tuple(sorted(needed)))
