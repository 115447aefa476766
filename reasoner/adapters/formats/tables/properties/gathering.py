"""Keeping the cells of a table's properties as its rows go by, since a type is known only after the last."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count
from operator import itemgetter
from typing import Any, Generic, TypeVar

from reasoner.adapters.formats.cells import dates, numbers, typed, unified
from reasoner.adapters.formats.cells.objects import narrowed, value_of
from reasoner.adapters.formats.tables.layouts.headings import Heading
from reasoner.adapters.formats.tables.layouts.layout import ABSENT, Layout
from reasoner.adapters.formats.tables.properties.choosing import Headings
from reasoner.adapters.formats.tables.properties.declared import declared
from reasoner.adapters.formats.tables.sheets.values import Record
from reasoner.graph.properties import Value, as_text

_log = logging.getLogger(__name__)

Owner = TypeVar("Owner")
Values = Sequence[Value | None]


class Gathered(Generic[Owner]):
    """The cells of some columns, with the entity or the fact that each row is about."""

    def __init__(self, layout: Layout, headings: Headings):
        self._layout, self.headings, self._source = layout, headings, str(layout.sheet.source)
        self._pick = itemgetter(*headings, ABSENT, ABSENT)  # It gives a tuple only for two places or more.
        self._owners: list[Owner] = []
        self._rows: list[tuple[str, ...]] = []
        self._records: list[Sequence[object]] = []

    def keep(self, owner: Owner, line: object, cells: Sequence[str]) -> None:
        self._owners.append(owner)
        self._rows.append(self._pick(cells))
        if type(line) is Record:
            self._records.append(line.values)

    def properties(self) -> Iterator[tuple[str, list[Owner], list[Any]]]:
        """The name of each column that has any values, the owners of those, and the values."""
        given: dict[str, list[Owner]] = {}
        for place, (at, heading) in enumerate(self.headings.items()):
            values = self._values(at, heading, list(map(itemgetter(place), self._rows)))
            present = [each is not None for each in values]
            if owners := list(compress(self._owners, present)):
                name = heading.name
                # Columns of one name are one property if no row has both, as when its values differ in type.
                if name in given and not set(owners).isdisjoint(given[name]):
                    name = self._other_name(name, at, given)
                given.setdefault(name, []).extend(owners)
                yield name, owners, list(compress(values, present))

    def state(self, add: Callable[[str, Iterable[tuple[Owner, Value]]], None]) -> None:
        for name, owners, values in self.properties():
            add(name, zip(owners, values, strict=True))

    def _values(self, at: int, heading: Heading, cells: Sequence[str]) -> Values:
        name, source = heading.name, self._source
        if self._records and at >= 0 and at not in self._layout.places.values():
            objects: list[Any] = [record[at] for record in self._records]
            if not heading.kind:
                values = unified(objects, name, source)
                return narrowed(values) if self._layout.sheet.maker else values
            if heading.is_ours and self._layout.sheet.maker == "reasoner":
                return list(map(value_of, objects))
            cells = [as_text(value_of(each)) for each in objects]
        if heading.kind:
            return declared(cells, heading, source)
        if at == self._layout.places.get("id"):
            return _keys(cells, name, source)
        return typed(cells, name, source, commas=self._layout.sheet.separator == ";")

    def _other_name(self, name: str, at: int, given: Iterable[str]) -> str:
        taken = {*given, *(each.name for each in self.headings.values())}
        other = next(each for number in count(2) if (each := f"{name}_{number}") not in taken)
        problem = f"{self._source or 'The table'} has several columns called {name!r}"
        _log.warning("%s, so column %d is the property %r.", problem, at + 1, other)
        return other


def _keys(cells: Sequence[str], name: str, source: str) -> Values:
    """Keys that are not all whole numbers or all dates are text, with no notice: `1.10` and `NA` are keys."""
    is_whole = all(type(whole := numbers.with_point(cell)) is int and str(whole) == cell for cell in cells)
    return list(map(int, cells)) if is_whole else dates(cells, name, source)
