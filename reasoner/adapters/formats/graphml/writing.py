"""A graph as GraphML, with the attributes that `to_networkx` gives it."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from reasoner.adapters.formats.graphml.keys import EXACT_TYPE, PROPERTY, VERDICTS, Key
from reasoner.adapters.formats.markup import as_content, escaped
from reasoner.adapters.formats.property_graph import PropertyGraph, describe
from reasoner.adapters.formats.xsd import DATATYPES
from reasoner.graph import Graph
from reasoner.graph.properties import Kind, as_text
from reasoner.graph.verdicts import NO_VERDICTS, Verdicts, as_row

_log = logging.getLogger(__name__)

_START = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:reasoner="http://reasoner.invalid/">
"""
_ATTRIBUTE_TYPES = {"integer": "long", "double": "double", "boolean": "boolean"}
"""GraphML has no others but `string`."""
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write(path: Path, graph: Graph, verdicts: Verdicts = NO_VERDICTS) -> None:
    described, keys = describe(verdicts.upheld(graph)), _Keys()
    body = list(_body(described, verdicts, keys))
    replaced = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        for line in (_START, *keys.declarations(described), *body, "</graphml>\n"):
            allowed, count = _NOT_XML.subn(_picture, line)
            file.write(allowed)
            replaced += count
    if replaced:
        problem = "XML cannot hold control characters, so symbols such as \u2400 stand for them (%d in all)"
        _log.warning(f"{problem}. A folder keeps everything.", replaced)


class _Keys:
    """An attribute has a key for each type of its values, as NetworkX gives it."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, Key], int] = {}

    def data(self, domain: str, attributes: Mapping[str, Any]) -> str:
        written = []
        for name, value in attributes.items():
            if scalars := value if isinstance(value, list) else [value]:
                key = Key(name, DATATYPES[Kind.of(scalars[0])], scalars is value)
                number = self._numbers.setdefault((domain, key), len(self._numbers))
                written.append(f'<data key="d{number}">{as_content(as_text(value))}</data>')
        return "".join(written)

    def declarations(self, graph: PropertyGraph) -> Iterator[str]:
        properties = {"node": graph.node_properties, "edge": graph.edge_properties, "graph": {}}
        for (domain, key), number in self._numbers.items():
            nearest = _ATTRIBUTE_TYPES.get(key.datatype, "string")
            said = {
                "attr.name": key.name,
                "attr.type": "string" if key.is_list else nearest,
                "attr.list": nearest if key.is_list else None,  # As APOC marks a JSON list.
                EXACT_TYPE: key.datatype,
                PROPERTY: properties[domain].get(key.name),
            }
            pairs = "".join(f' {name}="{escaped(text)}"' for name, text in said.items() if text is not None)
            yield f'<key id="d{number}" for="{domain}"{pairs}/>\n'


def _body(graph: PropertyGraph, verdicts: Verdicts, keys: _Keys) -> Iterator[str]:
    about = {"relation_labels": json.dumps(graph.relations, ensure_ascii=False)}
    if verdicts:
        about[VERDICTS] = json.dumps(list(map(as_row, verdicts)), ensure_ascii=False)
    yield f'<graph edgedefault="directed">{keys.data("graph", about)}\n'
    for entity, attributes in graph.nodes.items():
        yield f'<node id="{escaped(entity)}">{keys.data("node", attributes)}</node>\n'
    for edge in graph.edges:
        ends = f'source="{escaped(edge.head)}" target="{escaped(edge.tail)}"'
        yield f"<edge {ends}>{keys.data('edge', edge.attributes)}</edge>\n"
    yield "</graph>\n"


def _picture(character: re.Match[str]) -> str:
    """Unicode has a symbol for each control character, so that names which differ in one stay apart."""
    return chr(0x2400 + ord(character[0])) if character[0] < " " else "\ufffd"
