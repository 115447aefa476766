"""The Open Graph Benchmark's data sets, graphs and edge splits. They are read by their shape, without OGB."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from reasoner.adapters.formats.property_graph import UNNAMED_RELATION
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries.edge_arrays import (
    Arrays,
    Names,
    Triple,
    add_facts,
    add_nodes,
    array_of,
    both_ways,
    column_of,
    index_of,
    refuse_split,
)
from reasoner.adapters.libraries.python import unloadable
from reasoner.errors import InputError
from reasoner.graph import Split

_log = logging.getLogger(__name__)

_SPLITS = {str(each): each for each in Split}
_ENDS = (("head", "tail"), ("source_node", "target_node"))
"""The keys of a split's directed edges. Undirected ones are the [n, 2] array `edge`."""


def read(given: Any, reading: Reading) -> None:
    reading.heeded.add("relation")
    if hasattr(given, "get_edge_split"):
        reading.account.format = "an OGB data set"
        graph = _arrays(given[0])
        _add_all_nodes(graph, reading)
        _read_splits(given.get_edge_split(), _relation_names(graph), reading)
    elif not isinstance(given, Mapping):
        raise unloadable(given)
    elif "edge_index" in given or "edge_index_dict" in given:
        read_arrays(given, reading)
    elif given and all(name in _SPLITS and _is_split(part) for name, part in given.items()):
        reading.account.format = "OGB's edge splits"
        _read_splits(given, {}, reading)
    elif _is_split(given):
        reading.account.format = "one of OGB's edge splits"
        add_facts(_split_triples(given, {}, reading), reading.split, reading)
    else:
        raise unloadable(given)


def read_arrays(graph: Arrays, reading: Reading) -> None:
    """Read a graph: `edge_index` with perhaps `edge_reltype`, or `edge_index_dict` for typed nodes."""
    reading.account.format = "an OGB graph"
    entities, relation = _add_all_nodes(graph, reading), reading.options.relation
    types = next((each for each in ("edge_reltype", "edge_type") if graph.get(each) is not None), None)
    for (heads, name, tails), index in _indices(graph).items():
        names = Names(entities[heads], entities[tails], relation or name)
        add_facts(names.triples({**graph, "edge_index": index}, "edge_index", types), reading.split, reading)
    if types and not relation and "edge_index_dict" not in graph:
        reading.account.columns["relation"] = types
    used = "edge_index", "edge_index_dict", "num_nodes", "num_nodes_dict", "__num_nodes__", types
    reading.account.left_out += [str(name) for name in graph if name not in used and graph[name] is not None]


def _arrays(graph: Any) -> Arrays:
    arrays = graph.to_dict() if hasattr(graph, "to_dict") else graph
    return arrays if isinstance(arrays, Mapping) and arrays.keys() & {"edge_index", "edge_index_dict"} else {}


def _indices(graph: Arrays) -> Mapping[tuple[str, str, str], Any]:
    """The edges of each head type, relation and tail type, which are "" where nodes have no types."""
    typed = graph.get("edge_index_dict", {("", "", ""): graph.get("edge_index", [])})
    if not (isinstance(typed, Mapping) and all(isinstance(key, tuple) and len(key) == 3 for key in typed)):
        raise InputError("the keys of edge_index_dict must be a head's type, a relation and a tail's type")
    return {key: index_of({"edge_index": index}, "edge_index") for key, index in typed.items()}


def _add_all_nodes(graph: Arrays, reading: Reading) -> dict[str, list[str]]:
    counts = dict(graph.get("num_nodes_dict") or {"": graph.get("num_nodes") or 0})
    sizes = dict(counts)
    for (heads, _, tails), index in _indices(graph).items():
        for kind, ends in zip((heads, tails), index, strict=True):
            sizes[kind] = counts.get(kind) or max(sizes.get(kind, 0), int(ends.max(initial=-1)) + 1)
    entities = {kind: add_nodes(int(size), reading, kind) for kind, size in sizes.items()}
    for kind in filter(None, entities):
        for entity in entities[kind]:
            reading.builder.add_type(entity, kind)
    return entities


def _relation_names(graph: Arrays) -> dict[int, str]:
    """A graph with typed nodes names the relations that its splits only number."""
    types = graph.get("edge_reltype")
    items = types.items() if isinstance(types, Mapping) else ()
    return {int(array_of(numbers).flat[0]): name for (_, name, _), numbers in items if len(numbers)}


def _is_split(part: object) -> bool:
    if not isinstance(part, Mapping):
        return False
    layouts = [*_ENDS, ("edge",)]
    return any(all(hasattr(part.get(key), "shape") for key in layout) for layout in layouts)


def _read_splits(parts: Mapping[str, Arrays], relations: Mapping[int, str], reading: Reading) -> None:
    refuse_split(reading)
    for name, part in parts.items():
        if name in _SPLITS:
            add_facts(_split_triples(part, relations, reading), _SPLITS[name], reading)


def _split_triples(part: Arrays, relations: Mapping[int, str], reading: Reading) -> list[Triple]:
    keys = next((each for each in _ENDS if each[0] in part), None)
    ends = [array_of(part[key]) for key in keys] if keys else array_of(part["edge"]).T
    starts, stops = index_of({"a split's edges": ends}, "a split's edges")
    heads, tails = _entities(part, "head_type", starts, reading), _entities(part, "tail_type", stops, reading)
    if reading.options.relation or "relation" not in part:
        named = [reading.options.relation or UNNAMED_RELATION] * len(heads)
    else:
        named = [relations.get(each, str(each)) for each in column_of(part, "relation", len(heads)).tolist()]
        if "head_type" in part and not relations and not reading.account.columns:
            problem = "These splits number the relations that their graph names"
            _log.warning("%s, so the two do not match. Load OGB's data set object itself.", problem)
        reading.account.columns["relation"] = "relation"
    used = *(keys or ["edge"]), "relation", "head_type", "tail_type"
    reading.account.left_out += [name for name in part if name not in (*used, *reading.account.left_out)]
    triples = list(zip(heads, named, tails, strict=True))
    return triples if keys else both_ways(triples)


def _entities(part: Arrays, types: str, numbers: np.ndarray[Any, Any], reading: Reading) -> list[str]:
    if types not in part:
        return list(map(str, numbers.tolist()))
    kinds = column_of(part, types, len(numbers)).tolist()
    entities = [f"{kind}/{number}" for kind, number in zip(kinds, numbers.tolist(), strict=True)]
    for entity, kind in dict(zip(entities, kinds, strict=True)).items():
        reading.builder.add_type(entity, kind)
    return entities
