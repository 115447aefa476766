"""Adding to the stored properties, taking from them, and giving them to a graph."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from reasoner.adapters.sqlite.blobs import delete_blobs, read_blob, write_blob
from reasoner.adapters.sqlite.catalog import Catalog, Log, Table
from reasoner.adapters.sqlite.database import DamageError, Database
from reasoner.adapters.sqlite.edges import join_edges
from reasoner.adapters.sqlite.removing import Gone
from reasoner.adapters.sqlite.segments import decode_property, decode_rows, encode_rows
from reasoner.adapters.sqlite.tables import Numbers, read_revision
from reasoner.errors import OutdatedError
from reasoner.graph import Graph, Ints
from reasoner.graph.graph import edge_facts
from reasoner.graph.properties import Edges, Properties, Property

_Fetch = Callable[[Sequence[str]], list[bytes]]
"""Gives the segments of some keys."""


def add_properties(db: Connection, graph: Graph, numbers: Numbers) -> tuple[int, int]:
    """Merge in a graph's properties, and count the values that changed and the new parallel edges."""
    if not graph.properties and not graph.edges:
        return 0, 0
    catalog, fetch = Catalog.read(db), partial(_segments, db)
    values = parallel = 0
    for name, given in graph.properties.items():
        stored = _properties(catalog.entities, fetch).get(name, Property())
        changes = given.renumbered(numbers.entities).unlike(stored)
        values += _append(db, catalog.entities, name, stored, changes)
    for relation in graph.edges:
        table = catalog.relations.get(relation, Table())
        edges = _edges(table, fetch)
        joined = join_edges(edges, _stated_edges(graph, relation, numbers))
        if len(joined.rows):
            table.rows.append(write_blob(db, encode_rows(joined.rows)))
            catalog.relations[relation] = table
        for name, changes in joined.values.items():
            values += _append(db, table, name, edges.properties.get(name, Property()), changes)
        parallel += joined.parallel
    if values:
        catalog.entity_count = max(catalog.entity_count, int(numbers.entities.max()) + 1)
        catalog.document_count = max(catalog.document_count, int(numbers.documents.max()) + 1)
        catalog.write(db)
    return values, parallel


def remove_properties(db: Connection, gone: Gone) -> None:
    """Erase the values of what has gone, and give the others to their owners' new numbers."""
    catalog = Catalog.read(db)
    if catalog == Catalog():
        return
    _keep_owners(db, catalog.entities, gone.entities)
    for relation, table in list(catalog.relations.items()):
        rows = decode_rows(_segments(db, table.rows))
        kept, remaining = gone.remaining(relation, rows)
        if np.array_equal(remaining, rows):
            continue
        _keep_owners(db, table, np.where(kept, kept.cumsum() - 1, -1))
        delete_blobs(db, table.rows)
        if len(remaining):
            table.rows = [write_blob(db, encode_rows(remaining))]
        else:
            del catalog.relations[relation]
    catalog.entity_count = min(catalog.entity_count, int(gone.entities.max(initial=-1)) + 1)
    catalog.document_count = min(catalog.document_count, int(gone.documents.max()) + 1)
    if catalog != Catalog.read(db):
        catalog.write(db)


def with_properties(db: Connection, path: Path, graph: Graph) -> Graph:
    """The graph of this transaction's revision, with properties that are read when they are needed."""
    catalog, fetch = Catalog.read(db), partial(_segments_later, path, read_revision(db))
    # The catalog has a checksum, and the tables of names have none.
    is_whole = len(graph.entities) >= catalog.entity_count and len(graph.documents) >= catalog.document_count
    if not is_whole or not all(relation in graph.relations for relation in catalog.relations):
        raise DamageError
    edges = {relation: _edges(table, fetch) for relation, table in catalog.relations.items()}
    return replace(graph, properties=_properties(catalog.entities, fetch), edges=edges)


def _properties(table: Table, fetch: _Fetch) -> Properties:
    logs = table.logs
    return Properties(
        logs, lambda name: decode_property(fetch(logs[name].segments)), lambda name: logs[name].summaries()
    )


def _edges(table: Table, fetch: _Fetch) -> Edges:
    return Edges(lambda: decode_rows(fetch(table.rows)), _properties(table, fetch))


def _stated_edges(graph: Graph, relation: str, numbers: Numbers) -> Edges:
    """The edges whose facts are in the graph, in the store's numbers."""
    edges, stated = graph.edges[relation], np.flatnonzero(edge_facts(graph, relation) >= 0)
    head, tail, split, document = edges.rows[stated].T
    rows = np.stack([numbers.entities[head], numbers.entities[tail], split, numbers.documents[document]], 1)
    return Edges.of(rows, {name: held.at(stated) for name, held in edges.properties.items()})


def _append(db: Connection, table: Table, name: str, stored: Property, changes: Property) -> int:
    if changes:
        name.encode()  # Refuses a name that is not Unicode.
        table.logs.setdefault(name, Log()).append(db, changes, stored.updated(changes))
    return changes.count


def _keep_owners(db: Connection, table: Table, numbers: Ints) -> None:
    """Put `numbers[owner]` in place of each owner, and drop those whose number is -1."""
    if not (is_changed := numbers != np.arange(len(numbers))).any():
        return
    for name, log in list(table.logs.items()):
        columns = decode_property(_segments(db, log.segments)).columns
        if any(is_changed[column.owners].any() for column in columns):
            table.logs.pop(name).erase(db)
            kept = Property.joining(column[numbers[column.owners] >= 0] for column in columns)
            _append(db, table, name, Property(), kept.renumbered(numbers))


def _segments(db: Connection, keys: Sequence[str]) -> list[bytes]:
    return [read_blob(db, key) for key in keys]


def _segments_later(path: Path, revision: str, keys: Sequence[str]) -> list[bytes]:
    """Read on a connection of their own, so that a graph outlives its store's being closed."""
    if path.exists():
        with closing(Database(path)) as database, database.transaction() as db:
            try:
                return _segments(db, keys)
            except DamageError:
                if read_revision(db) == revision:
                    raise
    raise OutdatedError(f"{path} no longer holds this graph's properties: take the graph from it again")
