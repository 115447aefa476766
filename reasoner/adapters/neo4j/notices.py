"""Telling a user how other people's nodes and relationships are read, and what may be amiss."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable

from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.adapters.neo4j.reading import read_catalog

_log = logging.getLogger(__name__)

_SHOWN = 5
_MISTYPING = [((5, 26), (5, 26, 4)), ((2025, 1), (2025, 3))]
"""The ranges of releases in which a dynamic relationship type keeps its first value."""


def report_unknown_names(connection: Connection, view: View) -> None:
    """Warn of the labels, types and properties that a view names and the database lacks."""
    labels = [*view.node_labels, *view.keys, *(label for label, _ in view.label_from)]
    for kind, procedure, names in [
        ("label", "labels", labels),
        ("relationship type", "relationshipTypes", view.relationships),
        ("property", "propertyKeys", [*view.chosen_properties, view.relation_from]),
    ]:
        there = {name for (name,) in connection.run(f"CALL db.{procedure}()")}
        for name in dict.fromkeys(names):
            if name and name not in there:
                _log.warning("The database has no %s %r", kind, name)


def report_nodes(directory: Directory, known: Collection[str] = ()) -> None:
    """Say which properties are the keys and labels of each kind of node, apart from the `known` labels."""
    keys, names = defaultdict(set), defaultdict(set)
    for identifier, source in directory.name_sources.items():
        node = directory.nodes[identifier]
        identity = directory.identities[node.element_id]
        for label in node.types or ["node"]:
            keys[label].add("+".join(identity.properties) if identity else "")
            names[label].add("+".join(source))
    alike = defaultdict(list)
    for label in sorted(keys.keys() - known):
        alike[f"{_taken('key', keys[label])}, {_taken('label', names[label])}"].append(label)
    for taken, labels in alike.items():
        _log.info("%s: %s", _listed(labels), taken)
    numbered = [each for each in directory.numbered if not {*known} & {*directory.nodes[each].labels}]
    if numbered:
        _log.warning(
            "Nodes with no key of their own go by Neo4j's numbers, which may change: %s. "
            "To choose a key, attach with --key LABEL=PROPERTY.",
            _listed(sorted(numbered)),
        )


def report_relationships(connection: Connection, view: View) -> None:
    """Say where relations come from, and warn of what Graphiti keeps on its relationships."""
    if not view.relation_from and ["RELATES_TO"] not in connection.run("CALL db.relationshipTypes()"):
        return
    statement = f"""
        MATCH (:{view.nodes})-[r:{view.types}]->(:{view.nodes})
        RETURN type(r) AS type, count(r), count(CASE WHEN toStringOrNull(r[$property]) <> '' THEN 1 END),
               count(coalesce(r.invalid_at, r.expired_at))
        ORDER BY type
    """
    rows = connection.run(statement, property=view.relation_from or "name")
    if view.relation_from:
        for name, total, named, _ in rows:
            if named:
                _log.info(
                    "%s: relation %s, on %s of %s", name, view.relation_from, f"{named:,}", f"{total:,}"
                )
        if not any(named for _, _, named, _ in rows):
            _log.warning("No relationship has a %r, so each is read by its type", view.relation_from)
    elif any(name == "RELATES_TO" and named for name, _, named, _ in rows):
        _log.warning(
            "RELATES_TO is read as one relation. To read its names, attach with --relation-from name."
        )
    if ended := sum(row[-1] for row in rows):
        _log.warning(
            "Relationships with an invalid_at or expired_at may no longer hold, but are read as facts: %s",
            f"{ended:,}",
        )


def report_mistyped_facts(connection: Connection) -> None:
    """Warn if the graph looks like one that our earlier releases, with dynamic types, wrote wrongly."""
    if not any(first <= connection.release < mended for first, mended in _MISTYPING):
        return
    relations = connection.read(lambda transaction: read_catalog(transaction, lock=False))
    empty = relations.keys() - {name for (name,) in connection.run("CALL db.relationshipTypes()")}
    if 0 < len(relations) - len(empty) <= len(empty):
        _log.warning(
            "Loaded relations have no facts: %s. On this Neo4j, earlier releases of reasoner stored facts "
            "under the wrong relation. If one loaded this graph, run `%s` there, then load and train again.",
            _listed(sorted(empty)),
            "MATCH ()-[r {reasoner: true}]->() DELETE r",
        )


def _taken(role: str, properties: Iterable[str]) -> str:
    named = sorted(filter(None, properties))
    return f"{role} {' or '.join(named)}" if named else f"no {role}"


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more
