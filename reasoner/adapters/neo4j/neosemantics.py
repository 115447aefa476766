"""RDF as neosemantics (n10s) stores it: (:Resource:ns0__Person {uri, rdfs__label})-[:ns0__knows]->()."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote

from reasoner.adapters.neo4j.layout import Node

RESOURCE = "Resource"
BOOKKEEPING = ("_GraphConfig", "_NsPrefDef", "_MapDef", "_MapNs", "_n10sValidatorConfig")
"""The labels of the nodes that hold its settings."""

_LITERAL = re.compile(r"(?P<text>.*?)(?:@(?P<language>[a-z]{2,3})(?:-\w+)*|\^\^\S+)?", re.DOTALL)


def is_resource(node: Node) -> bool:
    return RESOURCE in node.labels and "uri" in node.properties


def local_name(name: str) -> str:
    """`knows`, from `ns0__knows` or from a whole IRI."""
    if ":" in name:
        return unquote(re.split("[/#:]", name.rstrip("/#:"))[-1]) or name
    return re.sub(r"^[^\W_][\w.-]*?__(?=.)", "", name)


def short_names(names: Iterable[str]) -> dict[str, str]:
    """The local name of each name that has a prefix, unless another has the same one."""
    local = {name: local_name(name) for name in names}
    uses = Counter(local.values())
    return {name: short for name, short in local.items() if short != name and uses[short] == 1}


def literal_text(values: Iterable[str]) -> str:
    """One of a property's values, without its language tag or data type: English, else untagged, else any."""
    literals = [literal for value in values if (literal := _LITERAL.fullmatch(value))]
    return min(literals, key=lambda each: (each["language"] != "en", bool(each["language"])))["text"]
