"""py2neo's objects. The library is past its end of life, so its server is read with the official driver."""

import py2neo

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries import python
from reasoner.adapters.neo4j.nodes import Directory, Node
from reasoner.adapters.neo4j.store import read_database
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
    uri = f"{profile.scheme}://{profile.address}"
    return read_database(uri, profile.user, profile.password, given.name)


def _subgraph(given: py2neo.Subgraph, reading: Reading) -> Graph:
    """Nodes are named as `attach` names them. They come in no fixed order, so they are sorted first."""
    ordered = sorted(given.nodes, key=lambda node: repr((sorted(node.labels), sorted(node.items()))))
    numbers = {
        node: f"new{place}" if node.identity is None else str(node.identity)
        for place, node in enumerate(ordered)
    }
    directory = Directory(Node(number, tuple(node.labels), dict(node)) for node, number in numbers.items())
    return directory.graph(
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
