"""The layout of a table that was given as an input: of facts, or of entities, or of both."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.tables.columns import EDGES, FACTS, Columns
from reasoner.adapters.formats.tables.dialects import PLAIN, dialect_of, id_space
from reasoner.adapters.formats.tables.layout import Layout, find_header, headed
from reasoner.adapters.formats.tables.sheet import Row, Sheet, filled
from reasoner.adapters.formats.tables.words import Header
from reasoner.streams import LINE_LIMIT

_log = logging.getLogger(__name__)

_TRIPLE = ("head", "relation", "tail")
_READINGS_SHOWN = 4


@dataclass(frozen=True)
class Roles:
    """Finds which column is what: as the user says, else as a dialect has it, else by the header's words."""

    options: ReadOptions
    order: Mapping[str, int] | None = None
    """Where a table without a header has its columns, if not in the usual order."""

    @cached_property
    def columns(self) -> Columns:
        """How many cells a row is likely to have, by which the separator is found."""
        columns = self._usual
        places = [int(each) for each in self.options.columns.values() if each.isdecimal()]
        return (
            replace(columns, required=max(*places, columns.required), positional=LINE_LIMIT)
            if places
            else columns
        )

    def knows(self, sample: Sequence[Row]) -> bool:
        """Whether some rows have a header, or are in a dialect that has none."""
        return self.header_in(sample) is not None or dialect_of((), sample)[0] is not PLAIN

    def header_in(self, sample: Sequence[Row]) -> int | None:
        if words := {
            each.casefold() for each in self.options.columns.values() if each and not each.isdecimal()
        }:
            return next((at for at, (_, cells) in enumerate(sample) if words <= set(_folded(cells))), None)
        return find_header(sample, self._usual, self.recognises)

    def recognises(self, cells: Sequence[str], beneath: Sequence[Row]) -> bool:
        """`start,leads_to,end` is no header, for as data it would have its columns in the same roles."""
        header = Header(cells, beneath)
        if dialect_of(cells, beneath)[0] is not PLAIN:
            return True
        if ends := header.ends():
            return ends != [(0, 2)] or filled(cells) > 4 or bool(header.relations() or self.options.relation)
        return filled(cells) > 1 and len(_entities(header, {})) > 1

    def layout(self, sheet: Sheet, lent: Sequence[str] = ()) -> Layout:
        """A sheet with no header of its own takes the `lent` one."""
        layout = headed(sheet, self._usual, self.header_in(sheet.sample), self.options.header)
        if lent and not layout.header:
            layout = replace(layout, header=lent, width=len(lent))
        given = self._given(layout)
        dialect, fixed = dialect_of(layout.header, layout.beneath)
        names = layout.header or dialect.implied
        layout = replace(layout, header=names, dialect=dialect, width=len(names) or layout.width)
        header = Header(names, layout.beneath)
        places = _over(given, fixed)
        if not names:
            places = self._by_position(given)
        elif (
            "head" in places or "tail" in places or ("id" not in places and not self._is_of_entities(header))
        ):
            places = self._facts(layout, header, places)
            places = _over(
                places, {r: p for r, p in header.details(places).items() if p not in fixed.values()}
            )
        if "id" in places or "head" not in places:
            places = _over(places, _entities(header, places))
        unwanted = {role for role, each in self.options.columns.items() if not each}
        unwanted |= {"relation", "relation label"} if self.options.relation else set()
        places = {role: places[role] for role in (*_TRIPLE, *places) if role in places.keys() - unwanted}
        if self.options.columns and not names:
            return replace(layout, places=places, width=max(places.values()) + 1, ragged=True)
        return replace(layout, places=places)

    @property
    def _usual(self) -> Columns:
        return EDGES if self.options.relation else FACTS

    def _is_of_entities(self, header: Header) -> bool:
        return not header.ends() and not self.options.columns and len(_entities(header, {})) > 1

    def _given(self, layout: Layout) -> dict[str, int]:
        names, given = _folded(layout.header), {}
        top = layout.header or max((cells for _, cells in layout.sheet.sample), key=len, default=())
        for role, column in self.options.columns.items():
            if column.isdecimal() and 0 < int(column) <= (len(top) or int(column)):
                given[role] = int(column) - 1
            elif names.count(column.casefold()) == 1 and column:
                given[role] = names.index(column.casefold())
            elif column in layout.header and layout.header.count(column) == 1 and column:
                given[role] = layout.header.index(column)
            elif column and top:
                there = ", ".join(f"{place} ({cell})" for place, cell in enumerate(top, 1))
                if not names and not column.isdecimal():
                    words = [each for each in self.options.columns.values() if each and not each.isdecimal()]
                    column = next((each for each in words if each.casefold() not in _folded(top)), column)
                raise layout.sheet.error(f"--columns names {column!r}, which is not one column of {there}")
        if len(set(given.values())) < len(given):
            raise layout.sheet.error("--columns gives one column two roles")
        return given

    def _by_position(self, given: dict[str, int]) -> dict[str, int]:
        """The roles that were not given take the free columns in their usual order."""
        usual = self.order or self._usual.in_order
        roles = [role for role in (self._usual.needed if given else usual) if role not in given]
        free = (place for place in count() if place not in given.values())
        return given | dict(zip(sorted(roles, key=usual.__getitem__), free, strict=False))

    def _facts(self, layout: Layout, header: Header, places: dict[str, int]) -> dict[str, int]:
        """A header in the plainest words is read in their order of precedence. Any other must be clear."""
        is_plain = FACTS.named_by(header.cells) == FACTS.required
        readings = self._readings(header, places, is_plain) or self._readings(header, places, False)
        if not readings:
            return self._unknown(layout, places)
        options = [layout.option(_triple(each)) for each in readings[:_READINGS_SHOWN]]
        if len(readings) > 1 and not is_plain:
            raise self._error(layout, f"this header can be read in several ways; use {' or '.join(options)}")
        if len(readings) > 1:
            _log.warning("The header of %s could also mean %s", layout.sheet.source, " or ".join(options[1:]))
        if "relation" in readings[0] or self.options.relation:
            return readings[0]
        if not layout.dialect.unnamed:
            raise self._error(
                layout, f"no column is known to be the relation; use {self._advice(layout, readings[0])}"
            )
        _log.warning(
            "No column of %s names a relation, so each fact's is %r. To change that, use %s",
            *(layout.sheet.source, layout.dialect.unnamed, self._advice(layout, readings[0])),
        )
        return readings[0]

    def _readings(self, header: Header, places: dict[str, int], is_plain: bool) -> list[dict[str, int]]:
        ends = [{"head": head, "tail": tail} for head, tail in header.ends(is_plain)]
        ends = [
            each for each in [_over(places, each) for each in ends or [{}]] if each.keys() >= {"head", "tail"}
        ]
        readings = []
        for each in ends:
            relations = [] if "relation" in each or self.options.relation else header.relations(each.values())
            for reading in [each | {"relation": place} for place in relations] or [each]:
                if reading not in readings:
                    readings.append(reading)
        return readings

    def _unknown(self, layout: Layout, places: dict[str, int]) -> dict[str, int]:
        """No words tell the head and the tail."""
        named = [place for place, cell in enumerate(layout.header) if cell]
        needed = self._usual.needed
        free = (place for place in named if place not in places.values())
        guess = _triple(
            places | dict(zip([role for role in needed if role not in places], free, strict=False))
        )
        if len(named) == len(needed) == len(guess) and (self.options.header or places):
            return guess
        problem = f"the columns must name {', '.join(needed)}, but they are {', '.join(layout.header)}"
        advice = layout.option(guess) if len(guess) >= len(needed) else "--relation NAME and --columns"
        raise self._error(layout, f"{problem}; say which is which, as with {advice}")

    def _advice(self, layout: Layout, places: dict[str, int]) -> str:
        others = [at for at, cell in enumerate(layout.header) if cell and at not in _triple(places).values()]
        choices = [layout.option(_triple(places | {"relation": at})) for at in others[:_READINGS_SHOWN]]
        return " or ".join(["--relation NAME", *choices])

    def _error(self, layout: Layout, problem: str) -> Exception:
        return layout.sheet.error(problem, layout.sheet.sample[layout.above - 1][0] if layout.above else None)


def _entities(header: Header, places: Mapping[str, int]) -> dict[str, int]:
    """The columns of a table of entities, which has an `id`."""
    identifier = places.get("id", header.identifier("", "node", "entity"))
    if identifier is None or ("id" not in places and header.words[identifier].kind != "id"):
        return {}
    types = None if "id" in places else header.types(identifier)
    found = {"id": identifier, **header.label(identifier, id_space(header.cells[identifier]) or "")}
    return found if types is None else found | {"type": types}


def _over(first: Mapping[str, int], second: Mapping[str, int]) -> dict[str, int]:
    """The roles of both, where the first keeps its roles and its columns."""
    return {**first, **{r: at for r, at in second.items() if r not in first and at not in first.values()}}


def _triple(places: Mapping[str, int]) -> dict[str, int]:
    return {role: places[role] for role in _TRIPLE if role in places}


def _folded(cells: Sequence[str]) -> list[str]:
    return [cell.strip('"').casefold() for cell in cells]
