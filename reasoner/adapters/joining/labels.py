"""Giving each label to the entity or the relation that it names."""

import logging
from collections.abc import Collection

from reasoner.adapters.formats.reading import Labels, Reading
from reasoner.errors import InputError
from reasoner.graph import Graph

_log = logging.getLogger(__name__)


def place(reading: Reading, stored: Graph) -> None:
    if not (reading.labels or reading.spare_labels or reading.label_tables):
        return
    builder = reading.builder
    known = {
        "entity": {*builder.entities, *stored.entities},
        "relation": {*builder.relations, *stored.relations},
    }
    owners = [_owner_of_numbers(table, known["entity"], known["relation"]) for table in reading.label_tables]
    placed = set[str]()
    for old, add in ((stored.entities, builder.add_entity), (stored.relations, builder.add_relation)):
        labels = {each: label for each, label in reading.spare_labels.items() if each not in old.labels}
        labels |= reading.labels
        for table, owner in zip(reading.label_tables, owners, strict=True):
            is_owner = owner in (None, old.kind)
            labels |= {
                each: label for each, label in table.labels.items() if is_owner or not each.isdecimal()
            }
        for identifier, label in labels.items():
            if identifier in known[old.kind]:
                add(identifier, label)
                placed.add(identifier)
    given = set(reading.labels).union(*(table.labels for table in reading.label_tables))
    reading.skipped["labels of unknown identifiers"] += len(given - placed)
    for table in reading.label_tables:
        if table.labels and placed.isdisjoint(table.labels):
            advice = "give it a header of id and label, or use --node-type if it holds the keys of a type"
            _log.warning("%s labels nothing that the graph has; %s.", table.path, advice)


def _owner_of_numbers(table: Labels, entities: Collection[str], relations: Collection[str]) -> str | None:
    """Where entities and relations both count from 0, a table's numbers name only one of the two kinds."""
    numbers = set(filter(str.isdecimal, table.labels))
    if not any(each in entities and each in relations for each in numbers):
        return None
    if table.kind is None and numbers == set(relations):
        problem = "its numbers could name entities or relations"
        raise InputError(f"{problem}; add the header row entity,label or relation,label", table.path)
    if table.kind is None:
        _log.info(
            "The numbers in %s name entities. For relations, add the header relation,label.", table.path
        )
    return table.kind or "entity"
