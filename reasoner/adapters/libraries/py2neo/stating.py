"""What nodes and relationships say: entities, facts, and the properties of both."""

from collections.abc import Iterable, Mapping, Sequence

import py2neo

from reasoner.adapters.formats.property_graph.picking import Owner, Picker
from reasoner.adapters.formats.property_graph.values import as_left_out, plain, plain_values
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries import python
from reasoner.adapters.libraries.py2neo.copying import Copy, Relationship, Values, of_database, of_subgraph
from reasoner.adapters.neo4j.layout import qualities
from reasoner.adapters.neo4j.properties.placement import (
    ON_NODES,
    ON_RELATIONSHIPS,
    PLACE,
    Placement,
    loading_order,
)
from reasoner.graph import Split


def read(given: object, reading: Reading) -> None:
    if isinstance(given, py2neo.Graph):
        copy, split = of_database(given), Split.TRAIN
    elif isinstance(given, py2neo.Subgraph):
        copy, split = of_subgraph(given), reading.split
    else:
        raise python.unloadable(given)
    relations = {**dict.fromkeys(each.relation for each in copy.relationships), **copy.relations}
    python.read(copy.directory.graph(relations), reading)
    reading.account.left_out += [as_left_out(*each) for each in copy.embeddings.items()]
    nodes = sorted(copy.directory.nodes.items())
    of_nodes = [(entity, copy.values.get(node.element_id, {}), node.ours) for entity, node in nodes]
    for name, values in _properties(of_nodes, ON_NODES, reading):
        reading.builder.add_property(name, values.items())
    for name, by_place in _properties(_state_facts(copy, split, reading), ON_RELATIONSHIPS, reading):
        reading.builder.add_fact_property(name, by_place.items())


def _state_facts(copy: Copy, usual: Split, reading: Reading) -> Sequence[tuple[int, Values, bool]]:
    """Gives the place of each, its values that have no role, and whether we wrote it."""
    names, stated = copy.directory.identifiers, []

    def order(each: Relationship) -> tuple[object, ...]:
        place = each.values.get(PLACE, 0) if each.values.get("reasoner") is True else None
        return each.relation, names[each.head], names[each.tail], loading_order(place, each.element_id)

    between = (each for each in copy.relationships if each.head in names and each.tail in names)
    for _, head, relation, tail, values in sorted(between, key=order):
        confidence, split, document = qualities(
            values.get("confidence"), values.get("split") or str(usual), values.get("document")
        )
        roles = {"confidence": confidence, "split": str(split), "document": document}
        spare = {key: value for key, value in values.items() if key not in roles or roles[key] != value}
        stated.append((len(reading.builder), spare, values.get("reasoner") is True))
        reading.builder.add_fact(names[head], relation, names[tail], confidence, split, document or None)
    return stated


def _properties(
    elements: Iterable[tuple[Owner, Values, bool]], placement: Placement, reading: Reading
) -> Iterable[tuple[str, Mapping[Owner, object]]]:
    """What we wrote ourselves is taken just as it is."""
    declared: dict[str, str] = {}
    picker = Picker[Owner]({}, declared)
    for owner, values, ours in elements:
        named = ((placement.name(key, ours), value) for key, value in sorted(values.items()))
        record = {name: plain(value) for name, value in named if name is not None}
        declared |= {name: name for name in record if ours}
        picker.pick(record, owner)
    return picker.properties(plain_values, reading.account)
