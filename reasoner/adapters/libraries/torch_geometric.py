"""To and from PyG's `Data` and `HeteroData`, with the attribute names of its link-prediction data sets."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data, HeteroData

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries.python import UNNAMED_RELATION, identifier_of, state_fact, unloadable
from reasoner.errors import InputError
from reasoner.graph import Facts, Graph, Ints, Split

_MASKS = {Split.TRAIN: "train_mask", Split.VALID: "val_mask", Split.TEST: "test_mask"}
_UNTYPED = "entity"
"""The node type of entities that have no type."""


def read(data: object, reading: Reading) -> None:
    if isinstance(data, HeteroData):
        _read_hetero(data, reading)
    elif isinstance(data, Data):
        _read_plain(data, reading)
    else:
        raise unloadable(data)


def to_data(graph: Graph) -> Data:
    facts = graph.facts
    return Data(
        num_nodes=len(graph.entities),
        entity_ids=list(graph.entities),
        relation_ids=list(graph.relations),
        edge_type=torch.tensor(facts.relation, dtype=torch.long),
        **_edges(facts, np.arange(len(graph.entities))),
    )


def to_hetero_data(graph: Graph) -> HeteroData:
    """A node has one type in PyG, so an entity goes under the commonest of its own."""
    sizes = np.bincount(graph.typings[:, 1])
    commonest_last = graph.typings[sizes[graph.typings[:, 1]].argsort(kind="stable")]
    kinds = {entity: graph.types.ids[each] for entity, each in commonest_last.tolist()}
    members: dict[str, list[int]] = defaultdict(list)
    for entity in range(len(graph.entities)):
        members[kinds.setdefault(entity, _UNTYPED)].append(entity)
    data, places = HeteroData(), np.zeros(len(graph.entities), np.int64)
    for kind, entities in members.items():
        places[entities] = np.arange(len(entities))
        data[kind].update(
            {"num_nodes": len(entities), "entity_ids": [graph.entities.ids[e] for e in entities]}
        )
    facts, groups = graph.facts, defaultdict(list)
    for row, (head, relation, tail) in enumerate(zip(facts.head, facts.relation, facts.tail, strict=True)):
        groups[kinds[head], graph.relations.ids[relation], kinds[tail]].append(row)
    for edge_type, rows in groups.items():
        data[edge_type].update(_edges(facts[np.array(rows)], places))
    return data


def _edges(facts: Facts, places: Ints) -> dict[str, torch.Tensor]:
    return {
        "edge_index": torch.tensor(places[np.stack([facts.head, facts.tail])]),
        "edge_confidence": torch.tensor(facts.confidence),
        **{name: torch.tensor(facts.split == split) for split, name in _MASKS.items()},
    }


def _read_plain(data: Any, reading: Reading) -> None:
    if "edge_index" not in data:
        raise InputError("this Data has no edge_index")
    entities = _read_nodes(data, data.num_nodes, "", reading)
    for relation in getattr(data, "relation_ids", ()):
        reading.builder.add_relation(identifier_of(relation, "relation"))
    if "edge_type" not in data:  # Any masks then belong to the nodes.
        edges = {name: value for name, value in data.items() if name.startswith("edge_")}
        _read_edges(edges, entities, [UNNAMED_RELATION] * data.num_edges, entities, reading)
        return
    relations = data.edge_type.tolist()
    if "relation_ids" in data:
        relations = _named(relations, data.relation_ids, "edge_type")
    _read_edges(data.to_dict(), entities, relations, entities, reading)


def _read_hetero(data: Any, reading: Reading) -> None:
    sizes = {kind: nodes.num_nodes or 0 for kind, nodes in data.node_items()}
    with_edges = [(edge_type, edges) for edge_type, edges in data.edge_items() if "edge_index" in edges]
    for edge_type, edges in with_edges:  # A node type need not be declared apart from its edges.
        for kind, ends in zip(edge_type[::2], edges.edge_index.tolist(), strict=True):
            sizes[kind] = max(sizes.get(kind, 0), max(ends, default=-1) + 1)
    stores = dict(data.node_items())
    entities = {
        kind: _read_nodes(stores.get(kind), size, f"{kind}/", reading) for kind, size in sizes.items()
    }
    for kind, members in entities.items():
        for entity in members if kind != _UNTYPED else ():
            reading.builder.add_type(entity, kind)
    for (heads, relation, tails), edges in with_edges:
        _read_edges(edges.to_dict(), entities[heads], [relation] * edges.num_edges, entities[tails], reading)


def _read_nodes(nodes: Any, count: int, prefix: str, reading: Reading) -> list[str]:
    ids = getattr(nodes, "entity_ids", None)
    if ids is None:
        ids = [f"{prefix}{each}" for each in range(count)]
    entities = [identifier_of(each, "entity") for each in (ids.tolist() if torch.is_tensor(ids) else ids)]
    for entity in entities:
        reading.builder.add_entity(entity)
    return entities


def _read_edges(
    edges: dict[str, Any], heads: list[str], relations: list[object], tails: list[str], reading: Reading
) -> None:
    starts, ends = edges["edge_index"].tolist()
    confidences = edges["edge_confidence"].tolist() if "edge_confidence" in edges else [None] * len(starts)
    if not len(starts) == len(relations) == len(confidences):
        raise InputError("edge_type and edge_confidence need one value for each edge")
    splits: list[Split | None] = [None] * len(starts)
    for split, name in _MASKS.items():
        if name in edges and len(edges[name]) == len(starts):
            splits = [
                split if masked else old for masked, old in zip(edges[name].tolist(), splits, strict=True)
            ]
    columns = _named(starts, heads, "edge_index"), relations, _named(ends, tails, "edge_index")
    for number, row in enumerate(zip(*columns, confidences, splits, strict=True)):
        state_fact(reading, f"edge {number}", *row)


def _named(numbers: list[int], names: list[str], attribute: str) -> list[str]:
    if numbers and not 0 <= min(numbers) <= max(numbers) < len(names):
        raise InputError(f"{attribute} has a number outside 0 to {len(names) - 1}")
    return [names[each] for each in numbers]
