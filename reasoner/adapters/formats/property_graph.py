"""Nodes and edges with attributes of any name, as GraphML and NetworkX hold them."""

import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.errors import InputError
from reasoner.graph import Split

_log = logging.getLogger(__name__)

Attributes = Mapping[Any, object]

UNNAMED_RELATION = "edge"
"""The relation of an edge that names none."""
KEY = "(edge-key)"
"""The attribute that stands for an edge's key in a multigraph."""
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


class Edge(NamedTuple):
    head: str
    tail: str
    attributes: Attributes
    is_directed: bool
    line: int | None = None


@dataclass(frozen=True)
class PropertyGraph:
    nodes: Mapping[str, Attributes]
    edges: Sequence[Edge]
    path: Path | None = None
    relation_in: str | None = None
    """The attribute that holds the relation, if the format itself says so."""


def state(graph: PropertyGraph, reading: Reading) -> None:
    """Add a graph's entities and facts, and account for its attributes."""
    of_nodes, of_edges = _names(graph.nodes.values()), _names(each.attributes for each in graph.edges)
    node_roles = {role: _matching(of_nodes, words) for role, words in _NODE_WORDS.items()}
    edge_roles = _edge_roles(graph, of_edges, reading)
    used = _state_nodes(graph, node_roles, reading), _state_edges(graph, edge_roles, reading)
    for names, pairs in zip((of_edges, of_nodes), reversed(used), strict=True):
        for role in dict.fromkeys(role for role, _ in pairs):
            reading.account.columns[role] = " or ".join(name for each, name in pairs if each == role)
        unread = [name for name in names if name not in {KEY, *(name for _, name in pairs)}]
        reading.account.left_out += [name for name in unread if name not in reading.account.left_out]


def _state_nodes(
    graph: PropertyGraph, roles: Mapping[str, list[str]], reading: Reading
) -> list[tuple[str, str]]:
    builder, used, renamed = reading.builder, dict[tuple[str, str], None](), []
    for entity, attributes in graph.nodes.items():
        label, types, home = _values(attributes, roles, used)
        if label is not None and builder.entity_labels.get(entity, str(label)) != str(label):
            renamed.append((entity, builder.entity_labels[entity], str(label)))
        builder.add_entity(entity, _text(label), _text(home))
        for each in _types(types):
            builder.add_type(entity, each)
    if renamed:
        problem = "%s gives new labels to %d nodes of earlier inputs: %r was %r and is now %r."
        advice = "Nodes with the same id are one entity, so load unrelated graphs into separate workspaces."
        _log.warning(f"{problem} {advice}", reading.account.source, len(renamed), *renamed[0])
    return list(used)


def _state_edges(
    graph: PropertyGraph, roles: Mapping[str, list[str]], reading: Reading
) -> list[tuple[str, str]]:
    used, unnamed = dict[tuple[str, str], None](), []
    for edge in graph.edges:
        if str(edge.attributes.get("negated")).lower() == "true":
            reading.skipped["negated edges"] += 1
            continue
        named, confidence, split, document = map(_text, _values(edge.attributes, roles, used))
        relation = reading.options.relation or named or UNNAMED_RELATION
        try:
            details = confidence_of(confidence or 1), Split.parse(split or reading.split), document
        except InputError as error:
            place = graph.path or f"the edge from {edge.head!r} to {edge.tail!r}"
            advice = "--columns confidence= or split= with nothing after it leaves that attribute out"
            raise InputError(f"{error.problem}; {advice}", place, edge.line) from None
        reading.builder.add_fact(edge.head, relation, edge.tail, *details)
        if not edge.is_directed and edge.head != edge.tail:
            reading.builder.add_fact(edge.tail, relation, edge.head, *details)
        if named is None:
            unnamed.append(edge)
    if unnamed and not reading.options.relation and reading.options.columns.get("relation") != "":
        _warn_of_unnamed(unnamed, len(graph.edges), {name for _, name in used}, reading)
    return list(used)


def _edge_roles(graph: PropertyGraph, names: list[str], reading: Reading) -> dict[str, list[str]]:
    """For each role, the attributes to try on each edge."""
    options = reading.options
    chosen = {} if options.columns.keys() - _EDGE_WORDS else dict(options.columns)  # Else it is for a table.
    reading.heeded |= {"relation", "columns"} if chosen else {"relation"}
    if options.relation:
        chosen["relation"] = ""
    roles = {}
    for role, words in _EDGE_WORDS.items():
        if role in chosen:
            roles[role] = [_chosen(chosen[role], names, graph)] if chosen[role] else []
        elif role == "relation":
            roles[role] = _relation_attributes(graph, _matching(names, words), reading)
        else:
            found = _matching(names, words)
            roles[role] = [name for name in found if name == role or _suits(role, name, graph, reading)]
    return roles


def _chosen(word: str, names: list[str], graph: PropertyGraph) -> str:
    found = [name for name in names if name == word] or [name for name in names if _bare(name) == _bare(word)]
    if not found:
        problem = f"--columns names {word!r}, but the edges' attributes are: {', '.join(names) or 'none'}"
        raise InputError(problem, graph.path)
    return found[0]


def _relation_attributes(graph: PropertyGraph, found: list[str], reading: Reading) -> list[str]:
    if certain := graph.relation_in or ("labelE" in found and "labelE"):
        return [certain]
    columns = {name: _column(graph.edges, name) for name in found}
    found = [name for name in found if not {each.lower() for each in columns[name] if each} <= _DIRECTIONS]
    if any(each and each.startswith("biolink:") for each in columns.get("predicate", ())):
        return ["predicate"]  # KGX, whose `relation` is a source's own term.
    if KEY in found and len(found) > 1 and _are_serial(columns[KEY]):
        found.remove(KEY)
    for rival in found[1:]:
        pairs = zip(columns[found[0]], columns[rival], strict=True)
        if rival != KEY and any(first and second and first != second for first, second in pairs):
            problem = "%s: the relations are taken from %r, but %r could name them too"
            _log.warning(
                f"{problem}; if it does, use %s.", reading.account.source, found[0], rival, _option(rival)
            )
            break
    return found


def _are_serial(keys: list[str | None]) -> bool:
    return len(set(keys)) == len(keys) and all(re.search(r"\d", each or "") for each in keys)


def _suits(role: str, name: str, graph: PropertyGraph, reading: Reading) -> bool:
    """Whether all values of an attribute that only may have a role can be read for it."""
    try:
        for value in filter(None, _column(graph.edges, name)):
            _PARSERS.get(role, str)(value)
    except InputError as error:
        _log.warning("%s: %r is left out, because %s.", reading.account.source, name, error.problem)
        return False
    return True


def _warn_of_unnamed(edges: list[Edge], total: int, used: set[str], reading: Reading) -> None:
    texts = Counter(
        (name, value)
        for edge in edges
        for name, value in edge.attributes.items()
        if isinstance(value, str)
        and _is_word(value)
        and name not in used
        and _bare(name) not in ("id", "edgeid")
    )
    if texts or len(edges) < total:
        # The attribute whose values repeat the most is the likeliest.
        names = list(dict.fromkeys(str(name) for (name, _), _ in texts.most_common()))
        advice = f" If one of {', '.join(names)} names it, use {_option(names[0])}." if names else ""
        problem = "%s: %d of %d edges name no relation, so theirs is %r.%s"
        _log.warning(problem, reading.account.source, len(edges), total, UNNAMED_RELATION, advice)


def _is_word(value: str) -> bool:
    return not re.fullmatch(r"[\d\s.,e+-]*|nan|true|false|(un)?directed", value, re.IGNORECASE)


def _option(name: str) -> str:
    return f"--columns relation={name}" if name.isidentifier() else f'--columns "relation={name}"'


def _names(holders: Iterable[Attributes]) -> list[str]:
    return list({name: None for each in holders for name in each if isinstance(name, str)})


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


def _column(edges: Iterable[Edge], name: str) -> list[str | None]:
    return [_text(each.attributes.get(name)) for each in edges]


def _values(
    attributes: Attributes, roles: Mapping[str, list[str]], used: dict[tuple[str, str], None]
) -> list[object]:
    """For each role, the value of the first of its attributes that has one. `used` notes which that was."""
    values = []
    for role, names in roles.items():
        name = next((each for each in names if _text(attributes.get(each))), None)
        values.append(None if name is None else attributes[name])
        if name is not None:
            used[role, name] = None
    return values


def _text(value: object) -> str | None:
    is_missing = value is None or (isinstance(value, float) and math.isnan(value))
    return None if is_missing else str(value) or None


def _types(value: object) -> list[str]:
    if isinstance(value, str) and value.startswith(":"):  # Neo4j writes `:Person:Actor`.
        value = value.split(":")
    several = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return [text for each in several if (text := _text(each))]
