"""GraphML, as NetworkX, Gephi, yEd, igraph, Cytoscape, TinkerPop and Neo4j's APOC write it.

NetworkX's own reader merges parallel edges that share an id, and refuses mixed graphs and keys that
are not declared, so the elements are read here.
"""

import logging
from collections import defaultdict
from pathlib import Path

from reasoner.adapters.formats import markup, property_graph
from reasoner.adapters.formats.markup import Element
from reasoner.adapters.formats.property_graph import Edge, PropertyGraph
from reasoner.adapters.formats.reading import Reading
from reasoner.errors import InputError
from reasoner.streams import read_bytes, suffix_of

_log = logging.getLogger(__name__)

_IS_DIRECTED = {"true": True, "1": True, "directed": True, "false": False, "0": False, "undirected": False}
_INLINE = {"node": "labels", "edge": "label"}
"""What APOC and TinkerPop 2 write in the tag itself: a node's types, and an edge's relation."""
_DRAWN = {"node": "NodeLabel", "edge": "EdgeLabel"}
"""Where yEd keeps the text that it draws."""


def recognises(path: Path) -> bool:
    if suffix_of(path) == ".xml" and path.is_file():
        return markup.root_of(read_bytes(path)).endswith("graphml")
    return suffix_of(path) in (".graphml", ".graphmlz")


def read(path: Path, reading: Reading) -> None:
    root = markup.tree(read_bytes(path), path)
    graphs = root.below("graph")  # Those nested in a node, as yEd's groups are, come too.
    if root.name != "graphml" or not graphs:
        raise InputError("this is not GraphML, which has a <graph> inside <graphml>", path, root.line)
    keys = _Keys(root)
    nodes: dict[str, dict[str, str]] = {}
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
    property_graph.state(PropertyGraph(nodes, edges, path, relation_in), reading)


class _Keys:
    """The names and defaults of attributes. Cytoscape gives a node's key and an edge's the same id."""

    def __init__(self, root: Element):
        self._names: dict[tuple[str, str], str] = {}
        self._defaults: dict[str, dict[str, str]] = defaultdict(dict)
        for key in root.below("key"):
            identifier, domain = key.attributes.get("id", ""), key.attributes.get("for", "all")
            name = key.attributes.get("attr.name", identifier)
            for kind in ("node", "edge"):
                self._names.setdefault((kind, identifier), name)
                if domain in (kind, "all"):
                    self._names[kind, identifier] = name
                    for default in key.all("default"):
                        self._defaults[kind][name] = default.text.strip()

    def attributes(self, element: Element) -> dict[str, str]:
        """Those of a node or an edge, as text, so that `007` stays as it is whatever its declared type."""
        kind = element.name
        values = {name: text for name, text in self._defaults[kind].items() if text}
        for data in element.all("data"):
            key = data.attributes.get("key", "")
            if text := data.text.strip():
                values[self._names.get((kind, key), key)] = text
            elif drawn := [
                text for each in data.below(_DRAWN[kind]) if (text := " ".join(each.text.split()))
            ]:
                values.setdefault("label", drawn[0])
        if inline := element.attributes.get(_INLINE[kind]):
            values[_INLINE[kind]] = inline
        if kind == "edge" and "id" in element.attributes:  # NetworkX writes a multigraph's keys here.
            values.setdefault("id", element.attributes["id"])
        return values


def _edge(edge: Element, ends: tuple[str, str], attributes: dict[str, str], graph: Element) -> Edge:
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
