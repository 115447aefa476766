"""The layout of a table that is given as an input: of facts, or of entities, or of both.

A column has the role that the user gives it, else that of a dialect, else that of its word in the header.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from reasoner.adapters.formats.options import ROLES, ReadOptions
from reasoner.adapters.formats.tables.layouts import entity_words, fact_words, given
from reasoner.adapters.formats.tables.layouts.columns import EDGES, FACTS, NODES
from reasoner.adapters.formats.tables.layouts.kinds import Kind
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.layouts.words import Header
from reasoner.adapters.formats.tables.sheets.sheet import Row, Sheet, column, filled
from reasoner.streams import LINE_LIMIT

_log = logging.getLogger(__name__)

Places = dict[str, int]
_TRIPLE = ROLES[:3]
_READINGS_SHOWN = 4


@dataclass(frozen=True)
class InputTable(Kind):
    options: ReadOptions = field(default_factory=ReadOptions)
    order: Sequence[str] = ()
    """The columns of a table without a header, if its format fixes them."""
    lent: Sequence[str] = ()
    """The header of a table that has none of its own."""

    @classmethod
    def of(cls, options: ReadOptions, order: Sequence[str] = (), lent: Sequence[str] = ()) -> "InputTable":
        return cls(EDGES if options.relation else FACTS, None, options, order, lent)

    @property
    def widths(self) -> range:
        last = given.positions(self.options.columns)
        return range(max(self.columns.required, *last), LINE_LIMIT) if last else super().widths

    def knows(self, sample: Sequence[Row]) -> bool:
        return super().knows(sample) or bool(Header((), sample).fixed)

    def header_in(self, sample: Sequence[Row]) -> int | None:
        columns = self.options.columns
        return given.header_in(sample, columns) if given.words(columns) else super().header_in(sample)

    def recognises(self, header: Header) -> bool:
        ends = fact_words.ends(header)
        if not ends or header.fixed:
            return bool(header.fixed or entity_words.of_nodes(header)) and not header.recurs()
        if ends == [(0, 1)] and fact_words.is_header_word(header.cells[0]):
            return header.cells[1] not in column(header.beneath, 1)  # As data, `to` would be a relation.
        # As data, `start,leads_to,end` has its columns in the same roles.
        could_be_data = ends == [(0, 2)] and filled(header.cells) in self.widths
        return not (header.recurs() or (could_be_data and not fact_words.relations(header)))

    def layout(self, sheet: Sheet, has_header: bool | None = None) -> Layout:
        layout = self.headed(sheet, has_header)
        layout = replace(layout, header=layout.header or self.lent)
        chosen, found = given.locate(layout, self.options.columns), Header(layout.header, layout.beneath)
        if repeated := found.dialect.repeated(found.cells):
            raise layout.error(f"several columns are the {repeated}; join them into one, or leave one out")
        layout = replace(layout, header=layout.header or found.dialect.implied, dialect=found.dialect)
        header, places = Header(layout.header, layout.beneath), _over(chosen, found.fixed)
        if not layout.header:
            layout, places = replace(layout, ragged=bool(self.options.columns)), self._by_position(chosen)
        elif self._is_of_entities(header):
            return replace(layout, columns=NODES, places=entity_words.of_nodes(header))
        else:
            places = _over(places, entity_words.of_nodes(header) if "id" in places else {})
            places = self._reading(layout, header, places)
            places = _over(places, fact_words.details(header, places))
        unwanted = [role for role, name in self.options.columns.items() if not name]
        unwanted += ["relation", "relation label"] if self.options.relation else []
        return replace(
            layout, places={r: at for r, at in (_triple(places) | places).items() if r not in unwanted}
        )

    def _is_of_entities(self, header: Header) -> bool:
        if "head" in header.fixed or "head" in self.options.columns or not entity_words.of_nodes(header):
            return False
        return "id" in header.fixed or not (fact_words.ends(header) or self.options.columns)

    def _by_position(self, chosen: Places) -> Places:
        usual = self.order or self.columns.in_order
        return _filling(
            chosen, [role for role in usual if not chosen or role in self.columns.needed], count()
        )

    def _reading(self, layout: Layout, header: Header, places: Places) -> Places:
        """The plainest words have an order of precedence. A header in any others must be clear."""
        is_plain = FACTS.named_by(header.cells) == FACTS.required
        readings = self._readings(header, places, is_plain)
        options = [layout.option(_triple(each)) for each in readings[:_READINGS_SHOWN]]
        if not readings:
            return self._in_order(layout, places)
        if len(readings) > 1 and not is_plain:
            raise layout.error(f"this header can be read in several ways; use {' or '.join(options)}")
        if len(readings) > 1:
            _log.warning("The header of %s could also mean %s", layout.sheet.source, " or ".join(options[1:]))
        if "relation" not in readings[0] and not self.options.relation:
            _ask_for_relation(layout, readings[0])
        return readings[0]

    def _readings(self, header: Header, places: Places, is_plain: bool) -> list[Places]:
        readings: list[Places] = []
        pairs = [{"head": head, "tail": tail} for head, tail in fact_words.ends(header, is_plain)]
        for ends in (_over(places, pair) for pair in pairs or [{}]):
            is_settled = "relation" in ends or self.options.relation
            relations = [] if is_settled else fact_words.relations(header, ends.values())
            found = [ends | {"relation": place} for place in relations] or [ends]
            readings += [each for each in found if each.keys() >= {"head", "tail"} and each not in readings]
        return readings

    def _in_order(self, layout: Layout, places: Places) -> Places:
        """No words tell the ends. The usual order serves if the user has spoken, and no column is spare."""
        needed, named = self.columns.needed, [place for place, cell in enumerate(layout.header) if cell]
        guess = _triple(_filling(places, needed, named))
        if len(named) == len(needed) == len(guess) and (self.options.header or places):
            return guess
        problem = f"the columns must name {', '.join(needed)}, but they are {', '.join(layout.header)}"
        advice = layout.option(guess) if len(guess) >= len(needed) else "--relation NAME and --columns"
        raise layout.error(f"{problem}; say which is which, as with {advice}")


def _ask_for_relation(layout: Layout, places: Places) -> None:
    ends = _triple(places)
    others = [
        at
        for at, cell in enumerate(layout.header)
        if cell and at not in ends.values() and not fact_words.is_weight(cell)
    ]
    choices = [layout.option(_triple(ends | {"relation": at})) for at in others[:_READINGS_SHOWN]]
    problem, advice = "no column is known to be the relation", " or ".join(["--relation NAME", *choices])
    if not layout.dialect.unnamed:
        raise layout.error(f"{problem}; use {advice}")
    _log.warning(
        "%s: %s, so it is %r. Else use %s", layout.sheet.source, problem, layout.dialect.unnamed, advice
    )


def _over(first: Mapping[str, int], second: Mapping[str, int]) -> Places:
    """The roles of both, where the first keeps its roles and its columns."""
    return {
        **first,
        **{role: at for role, at in second.items() if role not in first and at not in first.values()},
    }


def _filling(places: Places, roles: Iterable[str], columns: Iterable[int]) -> Places:
    """The roles that have no column yet take the free ones in turn."""
    free = (at for at in columns if at not in places.values())
    return places | dict(zip((role for role in roles if role not in places), free, strict=False))


def _triple(places: Mapping[str, int]) -> Places:
    return {role: places[role] for role in _TRIPLE if role in places}
