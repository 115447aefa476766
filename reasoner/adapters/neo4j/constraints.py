"""Learning from a database's schema how to read it."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from neo4j.exceptions import Neo4jError

from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.keys import key_words, word
from reasoner.adapters.neo4j.layout import CATALOG, ENTITY, Identity, View, escape
from reasoner.adapters.neo4j.neosemantics import BOOKKEEPING
from reasoner.errors import StoreError

_log = logging.getLogger(__name__)

_BARE = {("id",), ("name",), ("title",), ("uri",), ("uuid",)}
"""Keys that mean something without their label."""
# Uniqueness and key constraints are those that own an index. Their `type` differs between releases.
_CONSTRAINTS = f"""
    SHOW CONSTRAINTS YIELD entityType, labelsOrTypes, properties, ownedIndex
    WHERE entityType = 'NODE' AND ownedIndex IS NOT NULL AND NOT labelsOrTypes[0] IN ['{ENTITY}', '{CATALOG}']
    RETURN labelsOrTypes[0], properties
"""


class _Constraint(NamedTuple):
    label: str
    properties: tuple[str, ...]
    nodes: int
    """How many it identifies."""
    numeric: bool


def informed(view: View, connection: Connection, settled: Collection[str] = ()) -> View:
    """The view with what the schema says, except of the `settled` labels, whose nodes stay as they are."""
    labels = {label for (label,) in connection.run("CALL db.labels()")}
    keyed = {*settled, *(each.label for each in view.identities)}
    new = (each for each in _identities(connection) if each.label not in keyed)
    # neosemantics adds to its settings as it imports, so one of them stands for all.
    ignored = [label for label in BOOKKEEPING if label not in settled] if labels & {*BOOKKEEPING} else []
    return replace(view, identities=(*view.identities, *new), ignored=view.ignored or tuple(ignored))


def _identities(connection: Connection) -> list[Identity]:
    """One for each constraint. Those of most nodes come first, then the simplest and likeliest keys."""
    constraints = sorted(
        (_measured(connection, label, tuple(names)) for label, names in _constraints(connection)), key=_rank
    )
    uses = Counter(each.properties for each in constraints)
    return [
        Identity(label, names, prefixed=names not in _BARE or (numeric and uses[names] > 1))
        for label, names, _, numeric in constraints
    ]


def _constraints(connection: Connection) -> list[list[Any]]:
    try:
        return connection.run(_CONSTRAINTS)
    except StoreError as error:
        if not (isinstance(cause := error.__cause__, Neo4jError) and str(cause.code).endswith(".Forbidden")):
            raise
    _log.warning("User %r may not show constraints, so no key is taken from them", connection.login.user)
    return []


def _measured(connection: Connection, label: str, names: tuple[str, ...]) -> _Constraint:
    [[nodes, numbers]] = connection.run(
        f"MATCH (n:{escape(label)}) WHERE all(name IN $names WHERE n[name] IS NOT NULL) "
        "RETURN count(n), count(toIntegerOrNull(n[$names[0]]))",
        names=list(names),
    )
    return _Constraint(label, names, nodes, numeric=numbers == nodes)


def _rank(constraint: _Constraint) -> tuple[int, int, bool, bool, _Constraint]:
    first = word(constraint.properties[0])
    likely = first in key_words([constraint.label])
    return -constraint.nodes, len(constraint.properties), not likely, not first.endswith("id"), constraint
