"""One property of all entities, or of all edges of a relation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reasoner.graph.arrays import Ints, Mask, offsets_of, order_by, owners, run_starts, spans
from reasoner.graph.properties.values import Family, Kind, Scalar, Value, as_value


@dataclass(frozen=True, eq=False)
class Column:
    """Values of one kind. An owner, which is an entity or an edge, has one row for each element of a list."""

    kind: Kind
    is_list: bool
    owners: Ints
    """[rows] in ascending order."""
    values: NDArray[Any]
    """[rows] as `Kind.pack` lays them out."""

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, rows: Mask | Ints) -> "Column":
        return replace(self, owners=self.owners[rows], values=self.values[rows])

    @property
    def count(self) -> int:
        """How many owners it has."""
        return int(np.count_nonzero(run_starts(self.owners)))

    def locate(self, wanted: Ints) -> tuple[Ints, Ints]:
        """The rows of some owners: for each, its owner's place in `wanted`, and its own place here."""
        last = len(self._offsets) - 1
        starts, stops = self._offsets[np.minimum(wanted, last)], self._offsets[np.minimum(wanted + 1, last)]
        if not self.is_list:
            places = np.flatnonzero(starts < stops)
            return places, starts[places]
        offsets, rows = spans(starts, stops)
        return owners(offsets), rows

    def at(self, wanted: Ints) -> "Column":
        """The values of some owners, which are numbered anew by their places in `wanted`."""
        places, rows = self.locate(wanted)
        return replace(self, owners=places, values=self.values[rows])

    def unlike(self, other: "Column") -> "Column":
        """The values that their owners do not have in another column of this type."""
        wanted = self.owners[run_starts(self.owners)]
        ours, theirs = self.at(wanted), other.at(wanted)
        same = np.bincount(ours.owners) == np.bincount(theirs.owners, minlength=len(wanted))
        left, right = ours[same[ours.owners]], theirs[same[theirs.owners]]
        same[left.owners[left.values != right.values]] = False
        return self[~same[ours.owners]]

    def items(self) -> Iterator[tuple[int, Value]]:
        scalars, starts = self.kind.unpack(self.values), np.flatnonzero(run_starts(self.owners))
        bounds = zip(starts.tolist(), [*starts[1:].tolist(), len(self)], strict=False)
        values: Iterable[Value] = (scalars[start:stop] for start, stop in bounds) if self.is_list else scalars
        return zip(self.owners[starts].tolist(), values, strict=True)

    @cached_property
    def _offsets(self) -> Ints:
        return offsets_of(np.bincount(self.owners))


@dataclass(frozen=True)
class Summary:
    """What a property holds in one of its types."""

    kind: Kind
    is_list: bool
    count: int
    """How many entities or edges have such a value."""
    low: Scalar | None = None
    """The least value. A list has no range, since an embedding's would be costly to find."""
    high: Scalar | None = None
    verbatim: bool = field(default=True, compare=False, repr=False)
    """Whether the store holds each value just as it is read. Neo4j may hold a NaN, say, or a point."""

    @property
    def type(self) -> str:
        return f"list of {self.kind}" if self.is_list else str(self.kind)


@dataclass(frozen=True, eq=False)
class Property:
    """A column for each type that the values have, which is nearly always one. No owner is in two."""

    columns: tuple[Column, ...] = ()

    @classmethod
    def of(cls, pairs: Iterable[tuple[int, object]]) -> "Property":
        """From owners and any objects, read by `as_value`. An owner that comes twice keeps its last value."""
        latest = {owner: value for owner, given in pairs if (value := as_value(given)) is not None}
        if len(types := set(map(type, latest.values()))) == 1 and types.isdisjoint((list, datetime)):
            scalars: list[Any] = list(latest.values())  # The usual column, which needs no sorting out.
            kind = Kind.of(scalars[0])
            return cls.joining([Column(kind, False, np.fromiter(latest, np.int32), kind.pack(scalars))])
        rows: dict[tuple[Kind, bool], tuple[list[int], list[Scalar]]] = defaultdict(lambda: ([], []))
        for owner, value in latest.items():
            scalars = value if isinstance(value, list) else [value]
            holders, values = rows[Kind.of(scalars[0]), scalars is value]
            holders += [owner] * len(scalars)
            values += scalars
        return cls.joining(
            Column(kind, is_list, np.array(holders, np.int32), kind.pack(values))
            for (kind, is_list), (holders, values) in rows.items()
        )

    @classmethod
    def joining(cls, pieces: Iterable[Column]) -> "Property":
        """From pieces of columns in any order, whose owners need not be sorted."""
        alike: dict[tuple[Kind, bool], list[Column]] = defaultdict(list)
        for piece in filter(len, pieces):
            alike[piece.kind, piece.is_list].append(piece)
        columns = []
        for (kind, is_list), parts in sorted(alike.items()):
            holders = np.concatenate([part.owners for part in parts])
            column = Column(kind, is_list, holders, np.concatenate([part.values for part in parts]))
            columns.append(column if (holders[:-1] <= holders[1:]).all() else column[order_by(holders)])
        return cls(tuple(columns))

    @classmethod
    def latest(cls, versions: Sequence["Property"]) -> "Property":
        """Each owner's value in the last of the versions that gives it one."""
        if len(filled := list(filter(None, versions))) == 1:
            return filled[0]
        columns = [(age, column) for age, version in enumerate(filled) for column in version.columns]
        last = np.empty(max((column.owners[-1] + 1 for _, column in columns), default=0), np.int32)
        for age, column in columns:
            last[column.owners] = age
        return cls.joining(column[last[column.owners] == age] for age, column in columns)

    def __bool__(self) -> bool:
        return bool(self.columns)

    @property
    def count(self) -> int:
        """How many owners have a value."""
        return sum(column.count for column in self.columns)

    def items(self) -> Iterator[tuple[int, Value]]:
        """Each owner that has a value, with that value."""
        for column in self.columns:
            yield from column.items()

    def at(self, wanted: Ints) -> "Property":
        """The values of some owners, which are numbered anew by their places in `wanted`."""
        return Property(tuple(filter(len, (column.at(wanted) for column in self.columns))))

    def values(self, wanted: Ints) -> list[Value | None]:
        """The value of each given owner, or None where it has none."""
        found = dict(self.at(wanted).items())
        return list(map(found.get, range(len(wanted))))

    def renumbered(self, numbers: Ints) -> "Property":
        """With `numbers[owner]` in place of each owner. No two may get the same number."""
        return Property.joining(replace(column, owners=numbers[column.owners]) for column in self.columns)

    def updated(self, newer: "Property") -> "Property":
        """With the values of `newer` in place of any that their owners have here."""
        return Property.latest([self, newer])

    def without(self, other: "Property") -> "Property":
        """The values of the owners that have none in another property."""
        taken = np.concatenate([np.empty(0, np.int32), *(column.owners for column in other.columns)])
        return Property.joining(column[~np.isin(column.owners, taken)] for column in self.columns)

    def unlike(self, other: "Property") -> "Property":
        """The values that their owners do not have in another property. 1, 1.0 and true all differ."""
        rivals = {(column.kind, column.is_list): column for column in other.columns}
        return Property.joining(
            column.unlike(rival) if (rival := rivals.get((column.kind, column.is_list))) else column
            for column in self.columns
        )

    def of_family(self, family: Family) -> "Property":
        return Property(tuple(column for column in self.columns if column.kind.family is family))

    @cached_property
    def summaries(self) -> tuple[Summary, ...]:
        return tuple(map(_summary, self.columns))


def _summary(column: Column) -> Summary:
    kind, values = column.kind, column.values
    ends = () if column.is_list else kind.unpack(values[[values.argmin(), values.argmax()]])
    return Summary(kind, column.is_list, column.count, *ends)
