"""py2neo's objects. The library is past its end of life, so its server is read with the official driver."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

import py2neo

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries import python
from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.constraints import informed
from reasoner.adapters.neo4j.keys import USUAL_KEYS, identity
from reasoner.adapters.neo4j.layout import Node, View
from reasoner.adapters.neo4j.login import Login
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.adapters.neo4j.reading import read_graph, read_nodes
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.errors import InputError
from reasoner.graph import Graph


def read(given: object, reading: Reading) -> None:
    if isinstance(given, py2neo.Graph):
        graph = _database(given)
    elif isinstance(given, py2neo.Subgraph):
        graph = _subgraph(given, reading)
    else:
        raise python.unloadable(given)
    python.read(graph, reading)


def _database(given: py2neo.Graph) -> Graph:
    profile = given.service.profile
    if profile.protocol != "bolt":
        raise InputError("open the py2neo Graph with a bolt:// address, not an HTTP one")
    login = Login(f"{profile.scheme}://{profile.address}", profile.user, profile.password, given.name)
    with closing(Neo4jStore(login, View(), writable=False)) as store:
        view = informed(View(), store.connection)

        def copied(transaction: Transaction) -> Graph:
            nodes = read_nodes(transaction, view).nodes.values()
            return read_graph(transaction, _sparing(view, nodes), lock=False)

        return store.connection.read(copied)


def _subgraph(given: py2neo.Subgraph, reading: Reading) -> Graph:
    """Nodes come in no fixed order, so they are sorted first."""
    ordered = sorted(given.nodes, key=lambda node: repr((sorted(node.labels), sorted(node.items()))))
    numbers = {
        node: f"new{place}" if node.identity is None else str(node.identity)
        for place, node in enumerate(ordered)
    }
    nodes = [Node(number, tuple(node.labels), dict(node)) for node, number in numbers.items()]
    return Directory(nodes, _sparing(View(), nodes)).graph(
        (
            numbers[edge.start_node],
            type(edge).__name__,
            numbers[edge.end_node],
            edge["confidence"],
            edge["split"] or str(reading.split),
            edge["document"],
        )
        for edge in given.relationships
    )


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
