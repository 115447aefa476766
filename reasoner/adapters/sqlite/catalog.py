"""Which properties a store has, and which segments hold each. It is one JSON document."""

import json
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from sqlite3 import Connection
from typing import Any, Self

from reasoner.adapters.sqlite.blobs import delete_blobs, has_blobs, read_blob, write_blob
from reasoner.adapters.sqlite.segments import encode_property
from reasoner.graph.properties import Family, Kind, Property, Summary, as_json

_KEY = "catalog"
_OVERHEAD = 1_000
"""Opening a segment takes about as long as reading this many values."""
_SLACK = 100_000


@dataclass
class Log:
    """A property as the changes that loads have made to it. A segment is never altered."""

    segments: list[str] = field(default_factory=list)
    cost: int = 0
    """Of reading them all, in values."""
    retired: list[str] = field(default_factory=list)
    """Those that the last compaction replaced. They stay until the next, for graphs that are in use."""
    described: list[list[Any]] = field(default_factory=list)
    """The summaries, in JSON's types."""

    def append(self, db: Connection, changes: Property, whole: Property) -> None:
        """Record changes, or compact the log into `whole` if it has grown to over twice that."""
        if self.cost + _cost(changes) > 2 * _cost(whole) + _SLACK:
            delete_blobs(db, self.retired)
            self.retired, self.segments, self.cost, changes = self.segments, [], 0, whole
        self.segments.append(write_blob(db, encode_property(changes)))
        self.cost += _cost(changes)
        self.described = [
            [each.kind, each.is_list, each.count, as_json(each.low), as_json(each.high)]
            for each in whole.summaries
        ]

    def erase(self, db: Connection) -> None:
        delete_blobs(db, [*self.segments, *self.retired])

    def summaries(self) -> tuple[Summary, ...]:
        return tuple(_summary(Kind(kind), *rest) for kind, *rest in self.described)


@dataclass
class Table:
    """The properties of the entities, or of one relation's edges."""

    logs: dict[str, Log] = field(default_factory=dict)
    rows: list[str] = field(default_factory=list)
    """The segments that say which fact each edge states."""

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        return cls({name: Log(**each) for name, each in fields["logs"].items()}, fields["rows"])


@dataclass
class Catalog:
    entities: Table = field(default_factory=Table)
    relations: dict[str, Table] = field(default_factory=dict)
    entity_count: int = 0
    """No segment has this number of an entity, or a higher one."""
    document_count: int = 0

    @classmethod
    def read(cls, db: Connection) -> Self:
        if not has_blobs(db):
            return cls()
        fields = json.loads(read_blob(db, _KEY))
        relations = {name: Table.of(each) for name, each in fields.pop("relations").items()}
        return cls(Table.of(fields.pop("entities")), relations, **fields)

    def write(self, db: Connection) -> None:
        write_blob(db, json.dumps(asdict(self)).encode(), _KEY)


def _cost(held: Property) -> int:
    return _OVERHEAD + sum(map(len, held.columns))


def _summary(kind: Kind, is_list: bool, count: int, *ends: Any) -> Summary:
    if kind.family is Family.TIME and not is_list:
        ends = tuple(map((date if kind is Kind.DATE else datetime).fromisoformat, ends))
    return Summary(kind, is_list, count, *ends)
