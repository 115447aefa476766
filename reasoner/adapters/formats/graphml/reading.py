"""From GraphML to nodes and edges.

NetworkX's own reader merges parallel edges that share an id, and refuses mixed graphs and keys that
are not declared, so the elements are read here.
"""

import logging
from pathlib import Path

from reasoner.adapters.formats import markup, property_graph
from reasoner.adapters.formats.graphml.keys import VERDICTS, Keys
from reasoner.adapters.formats.markup import Element
from reasoner.adapters.formats.property_graph import Edge, PropertyGraph
from reasoner.adapters.formats.property_graph.elements import Attributes, decoded, relations_of
from reasoner.adapters.formats.reading import Reading
from reasoner.errors import InputError
from reasoner.streams import read_bytes, suffix_of

_log = logging.getLogger(__name__)

_IS_DIRECTED = {"true": True, "1": True, "directed": True, "false": False, "0": False, "undirected": False}


def recognises(path: Path) -> bool:
    if suffix_of(path) == ".xml" and path.is_file():
        return markup.root_of(read_bytes(path)).endswith("graphml")
    return suffix_of(path) in (".graphml", ".graphmlz")


def read(path: Path, reading: Reading) -> None:
    root = markup.tree(read_bytes(path), path)
    graphs = root.below("graph")  # Those nested in a node, as yEd's groups are, come too.
    if root.name != "graphml" or not graphs:
        raise InputError("this is not GraphML, which has a <graph> inside <graphml>", path, root.line)
    keys = Keys(root)
    nodes: dict[str, dict[str, object]] = {}
    edges, relation_in = [], None
    for graph in graphs:
        for node in graph.all("node"):
            nodes.setdefault(_required(node, "id", path), {}).update(keys.attributes(node))
        for edge in graph.all("edge"):
            ends = _required(edge, "source", path), _required(edge, "target", path)
            edges.append(_edge(edge, ends, keys.attributes(edge), graph))
            relation_in = "label" if "label" in edge.attributes else relation_in
        reading.skipped["hyperedges"] += len(graph.all("hyperedge"))
    if not edges:
        _log.warning("%s holds no facts.", path)
    reading.account.format = "GraphML"
    about = keys.attributes(graphs[0])
    relations = relations_of(about.get("relation_labels"))
    declared = keys.properties["node"], keys.properties["edge"]
    property_graph.state(
        PropertyGraph(nodes, edges, path, relation_in, relations, *declared), reading, keys.typing
    )
    verdicts = decoded(about.get(VERDICTS, "[]"))
    for row in verdicts if isinstance(verdicts, list) else [verdicts]:
        reading.add_verdict(row, str(path))
    keys.literals.warn(reading.account.source)


def _edge(edge: Element, ends: tuple[str, str], attributes: Attributes, graph: Element) -> Edge:
    # Gephi marks the exceptions in a mixed graph with `type`.
    said = edge.attributes.get("directed"), edge.attributes.get("type"), graph.attributes.get("edgedefault")
    is_directed = next(
        (_IS_DIRECTED[word] for each in said if (word := str(each).lower()) in _IS_DIRECTED), True
    )
    return Edge(*ends, attributes, is_directed, edge.line)


def _required(element: Element, attribute: str, path: Path) -> str:
    if not (value := element.attributes.get(attribute)):
        raise InputError(f"this {element.name} has no {attribute}", path, element.line)
    return value
