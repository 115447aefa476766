"""To and from PyG's `Data` and `HeteroData`, with the attribute names of its link-prediction data sets."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data, Dataset, HeteroData

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries import held_out, ogb
from reasoner.adapters.libraries.edge_arrays import (
    Arrays,
    Names,
    Triple,
    add_facts,
    add_nodes,
    column_of,
    index_of,
    refuse_split,
)
from reasoner.adapters.libraries.python import identifier_of, state_fact, unloadable
from reasoner.errors import InputError
from reasoner.graph import Facts, Graph, Ints, Split

_MASKS = {Split.TRAIN: "train_mask", Split.VALID: "val_mask", Split.TEST: "test_mask"}
_READ_MASKS = {name: split for split, name in _MASKS.items()} | {"valid_mask": Split.VALID}
_UNTYPED = "entity"
"""The node type of entities that have no type."""
_STRUCTURE = {"edge_index", "edge_confidence", "entity_ids", "relation_ids", "num_nodes", "num_relations"}
"""Attributes that are never reported as left out."""


def read(given: Any, reading: Reading) -> None:
    """Read a graph, a data set of one graph, or the training, validation and test parts of a graph."""
    is_several = isinstance(given, tuple | list | Dataset) and len(given) <= len(Split)
    parts = list(given) if is_several else [given]
    if not all(isinstance(each, Data | HeteroData) for each in parts):
        raise unloadable(given)
    reading.heeded.add("relation")
    reading.account.format = "a PyG graph"
    if len(parts) == 1:
        _read_part(parts[0], reading.options.split, reading)
    else:
        _check_parts(parts)
        refuse_split(reading)
        for part, split in zip(parts, Split, strict=True):
            _read_part(part, split, reading)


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


def _check_parts(parts: list[Any]) -> None:
    stores = [[each.to_dict() for each in part.edge_stores] for part in parts]
    is_part = [
        any(held_out.TARGETS in each or held_out.labelled_index(each) for each in part) for part in stores
    ]
    if len(parts) != len(Split) or not all(is_part):
        expected = "the train, valid and test parts of one, with edge_label_index or target_edge_index"
        raise InputError(f"several PyG graphs load together only if they are {expected}")
    if held_out.TARGETS in parts[0] and not all(
        torch.equal(parts[0].edge_index, each.edge_index) for each in parts
    ):
        problem = "these parts have different graphs in edge_index, whose nodes are numbered apart"
        raise InputError(f"{problem}; load each into a workspace of its own, with split=")


def _read_part(data: Any, split: Split | None, reading: Reading) -> None:
    if isinstance(data, Data) and "edge_index_dict" in data:
        return ogb.read_arrays(data.to_dict(), reading)
    (_read_hetero if isinstance(data, HeteroData) else _read_plain)(data, split, reading)
    account = reading.account
    stems = [name.removesuffix("_index") for each in account.columns.values() for name in each.split(", ")]
    used = _STRUCTURE | {stem + end for stem in stems for end in ("", "_index", "_type")}
    names = (name for store in data.stores for name in store if name not in used and name[0] != "_")
    account.left_out = list(dict.fromkeys([*account.left_out, *names]))
    return None


def _read_plain(data: Any, split: Split | None, reading: Reading) -> None:
    edges = data.to_dict()
    if "edge_index" not in edges and not held_out.named_splits(edges):
        raise InputError("this Data has no edge_index")
    indices = filter(
        None, ["edge_index", held_out.TARGETS, held_out.labelled_index(edges), *held_out.named_splits(edges)]
    )
    reached = max(int(index_of(edges, each).max(initial=-1)) + 1 for each in indices if each in edges)
    is_sized = any(name in ("x", "pos") or "node" in name for name in edges)  # Else PyG guesses, and warns.
    entities = _read_nodes(data, (is_sized and data.num_nodes) or reached, None, reading)
    relations = None
    if "relation_ids" in edges and not reading.options.relation:
        relations = [identifier_of(each, "relation") for each in _listed(edges["relation_ids"])]
        for relation in relations:
            reading.builder.add_relation(relation)
    names = Names(entities, entities, reading.options.relation, relations)
    if types := held_out.types_beside("edge_index", edges):
        reading.account.columns |= {} if names.relation else {"relation": types}
    else:  # A mask with a value for each node belongs to the nodes.
        of_nodes = [name for name in _READ_MASKS if name in edges and len(edges[name]) == len(entities)]
        edges = {name: each for name, each in edges.items() if name not in of_nodes}
    _read_edges(edges, names, split, reading)


def _read_hetero(data: Any, split: Split | None, reading: Reading) -> None:
    stores = {kind: edges.to_dict() for kind, edges in data.edge_items() if "edge_index" in edges}
    sizes = {kind: nodes.num_nodes or 0 for kind, nodes in data.node_items()}
    for edge_type, edges in stores.items():  # A node type need not be declared apart from its edges.
        for index in filter(None, ("edge_index", held_out.labelled_index(edges))):
            for kind, ends in zip(edge_type[::2], index_of(edges, index), strict=True):
                sizes[kind] = max(sizes.get(kind, 0), int(ends.max(initial=-1)) + 1)
    nodes = dict(data.node_items())
    entities = {kind: _read_nodes(nodes.get(kind), size, kind, reading) for kind, size in sizes.items()}
    for kind, members in entities.items():
        for entity in members if kind != _UNTYPED else ():
            reading.builder.add_type(entity, kind)
    divided = {edge_type for edge_type, edges in stores.items() if held_out.labelled_index(edges)}
    for (heads, relation, tails), edges in stores.items():
        forward = tails, relation.removeprefix("rev_"), heads
        if divided and (heads, relation, tails) not in divided:
            if split not in (None, Split.TRAIN):
                reading.skipped[held_out.PASSED] += index_of(edges, "edge_index").shape[1]
                continue
            if relation.startswith("rev_") and forward in divided:
                edges = _mirroring(edges, stores[forward], reading)
        names = Names(entities[heads], entities[tails], reading.options.relation or relation)
        _read_edges(edges, names, split, reading)


def _mirroring(reverse: Arrays, forward: Arrays, reading: Reading) -> Arrays:
    """`ToUndirected`'s reverse edges, less any that give held-out edges away (without `rev_edge_types`)."""
    known = set(map(tuple, index_of(forward, "edge_index").T.tolist()))
    index = index_of(reverse, "edge_index")
    kept = [(head, tail) in known for tail, head in index.T.tolist()]
    reading.skipped["reverses of held-out edges"] += kept.count(False)
    return reverse if all(kept) else {"edge_index": index[:, kept]}


def _read_nodes(nodes: Any, count: int, kind: str | None, reading: Reading) -> list[str]:
    if (ids := getattr(nodes, "entity_ids", None)) is None:
        return add_nodes(count, reading, kind)
    entities = [identifier_of(each, "entity") for each in _listed(ids)]
    for entity in entities:
        reading.builder.add_entity(entity)
    return entities


def _listed(values: Any) -> Any:
    return values.tolist() if torch.is_tensor(values) else values


def _read_edges(edges: Arrays, names: Names, split: Split | None, reading: Reading) -> None:
    if held_out.named_splits(edges):
        return held_out.read_named_splits(edges, names, reading)
    if held_out.TARGETS in edges:
        return held_out.read_targets(edges, names, split, reading)
    chosen: list[Triple] = []
    if index := held_out.labelled_index(edges):
        chosen = held_out.labelled_triples(edges, index, names, split, reading)
        reading.account.columns[str(split or Split.TRAIN)] = index
    if index and split not in (None, Split.TRAIN):  # A test part passes messages over validation edges too.
        reading.skipped[held_out.PASSED] += index_of(edges, "edge_index").shape[1]
    else:
        _read_index(edges, names, split, reading)
    return add_facts(chosen, split or Split.TRAIN, reading)


def _read_index(edges: Arrays, names: Names, split: Split | None, reading: Reading) -> None:
    triples = names.triples(edges, "edge_index", held_out.types_beside("edge_index", edges))
    confidences, splits = [None] * len(triples), np.full(len(triples), split or Split.TRAIN)
    if "edge_confidence" in edges:
        confidences = column_of(edges, "edge_confidence", len(triples)).tolist()
        reading.account.columns["confidence"] = "edge_confidence"
    masks = [name for name in _READ_MASKS if name in edges and len(edges[name]) == len(triples)]
    for name in masks:
        splits[column_of(edges, name, len(triples)).astype(bool)] = _READ_MASKS[name]
        reading.account.columns["split"] = ", ".join(masks)
    for number, (triple, confidence, part) in enumerate(
        zip(triples, confidences, splits.tolist(), strict=True)
    ):
        state_fact(reading, f"edge {number}", *triple, confidence, str(Split(part)))
