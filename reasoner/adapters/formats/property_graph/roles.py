"""Which attribute is the relation, the label and so on, and what to say when that is in doubt."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping

from reasoner.adapters.formats.property_graph.elements import KEY, UNNAMED_RELATION, Edge, PropertyGraph
from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.errors import InputError
from reasoner.graph import Split

_log = logging.getLogger(__name__)

Roles = Mapping[str, list[str]]
"""For each role, the attributes to try in turn."""

_NODE_WORDS = {
    "label": "label name title shared_name node_label",
    "types": "labelV types type labels node_type entity_type",
    "home": "home",
}
_EDGE_WORDS = {
    "relation": f"labelE relation predicate type label {KEY} rel relationship relation_type "
    "relationship_type rel_type relation_name relation_label edge_type etype edge_label interaction "
    "interaction_type shared_interaction link_type pred kind",
    "confidence": "confidence probability prob",
    "split": "split",
    "document": "document",
}
"""The attributes that may have each role, best first."""
_FOREMOST = {"labelE", "labelV", "relation", "predicate", "type", "types", "label", "name", KEY}
"""These, spelled just so, come before all other words and spellings."""
_DIRECTIONS = {"directed", "undirected", "mutual"}
"""What Gephi means by an edge's `Type`."""
_PARSERS: Mapping[str, Callable[[str], object]] = {"confidence": confidence_of, "split": Split.parse}


def node_roles(graph: PropertyGraph) -> Roles:
    names = [name for name in graph.node_attributes if name not in graph.node_properties]
    roles = {role: _matching(names, words) for role, words in _NODE_WORDS.items()}
    if "labels" in names and any(str(each.get("labels")).startswith(":") for each in graph.nodes.values()):
        roles["types"] = ["labels"]  # Neo4j's, beside which `type` is only a property.
    return roles


def edge_roles(graph: PropertyGraph, reading: Reading) -> Roles:
    options, names = (
        reading.options,
        [each for each in graph.edge_attributes if each not in graph.edge_properties],
    )
    chosen = {} if options.columns.keys() - _EDGE_WORDS else dict(options.columns)  # Else it is for a table.
    reading.heeded |= {"relation", "columns"} if chosen else {"relation"}
    if options.relation:
        chosen["relation"] = ""
    roles = {}
    for role, words in _EDGE_WORDS.items():
        if role in chosen:
            roles[role] = [_chosen(chosen[role], graph)] if chosen[role] else []
        elif role == "relation":
            roles[role] = _relation_attributes(graph, _matching(names, words), reading)
        else:
            found = _matching(names, words)
            roles[role] = [name for name in found if name == role or _suits(role, name, graph, reading)]
    return roles


def _chosen(word: str, graph: PropertyGraph) -> str:
    names = graph.edge_attributes
    found = [name for name in names if name == word] or [name for name in names if _bare(name) == _bare(word)]
    if not found:
        problem = f"--columns names {word!r}, but the edges' attributes are: {', '.join(names) or 'none'}"
        raise InputError(problem, graph.path)
    return found[0]


def _relation_attributes(graph: PropertyGraph, found: list[str], reading: Reading) -> list[str]:
    if certain := graph.relation_in or ("labelE" in found and "labelE"):
        return [certain]
    columns = {name: graph.column(name) for name in found}
    found = [name for name in found if not {each.lower() for each in columns[name] if each} <= _DIRECTIONS]
    if any(each and each.startswith("biolink:") for each in columns.get("predicate", ())):
        return ["predicate"]  # KGX, whose `relation` is a source's own term.
    if KEY in found and len(found) > 1 and _are_serial(columns[KEY]):
        found.remove(KEY)
    for rival in found[1:]:
        pairs = zip(columns[found[0]], columns[rival], strict=True)
        if rival != KEY and any(first and second and first != second for first, second in pairs):
            problem = "%s: the relations are taken from %r, but %r could name them too"
            advice = "if it does, use %s."
            _log.warning(f"{problem}; {advice}", reading.account.source, found[0], rival, _option(rival))
            break
    return found


def _are_serial(keys: list[str | None]) -> bool:
    return len(set(keys)) == len(keys) and all(re.search(r"\d", each or "") for each in keys)


def _suits(role: str, name: str, graph: PropertyGraph, reading: Reading) -> bool:
    """Whether all values of an attribute that only may have a role can be read for it."""
    try:
        for value in filter(None, graph.column(name)):
            _PARSERS.get(role, str)(value)
    except InputError as error:
        _log.warning("%s: %r is only a property, because %s.", reading.account.source, name, error.problem)
        return False
    return True


def warn_of_unnamed(edges: list[Edge], total: int, used: Collection[str], reading: Reading) -> None:
    texts = Counter(
        (name, value)
        for edge in edges
        for name, value in edge.attributes.items()
        if name not in used and _could_name_a_relation(name, value)
    )
    if texts or len(edges) < total:
        # The attribute whose values repeat the most is the likeliest.
        names = list(dict.fromkeys(str(name) for (name, _), _ in texts.most_common()))
        advice = f" If one of {', '.join(names)} names it, use {_option(names[0])}." if names else ""
        problem = "%s: %d of %d edges name no relation, so theirs is %r.%s"
        _log.warning(problem, reading.account.source, len(edges), total, UNNAMED_RELATION, advice)


def _could_name_a_relation(name: object, value: object) -> bool:
    if not isinstance(value, str) or (_bare(name) in ("id", "edgeid") and re.search(r"\d", value)):
        return False
    return not re.fullmatch(r"[\d\s.,e+-]*|nan|true|false|(un)?directed", value, re.IGNORECASE)


def _option(name: str) -> str:
    return f"--columns relation={name}" if name.isidentifier() else f'--columns "relation={name}"'


def _matching(names: list[str], words: str) -> list[str]:
    found = [
        name
        for word in words.split()
        for name in sorted(names, key=word.__ne__)
        if _bare(name) == _bare(word)
    ]
    return sorted(found, key=lambda name: name not in _FOREMOST)


def _bare(name: object) -> str:
    return re.sub(r"[\s_:.-]", "", str(name)).lower()
