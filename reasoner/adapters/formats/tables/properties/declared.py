"""Reading cells as the type that their heading declares."""

import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from itertools import chain
from typing import Any
from zoneinfo import ZoneInfo

from reasoner.adapters.formats.cells import typed
from reasoner.adapters.formats.cells.numbers import is_whole
from reasoner.adapters.formats.tables.layouts.headings import Heading
from reasoner.graph.properties import Kind, Value, as_text, as_value

_log = logging.getLogger(__name__)

_PARSERS: Mapping[Kind, Callable[[str], object]] = {
    Kind.INTEGER: int,
    Kind.FLOAT: float,
    Kind.BOOLEAN: lambda text: bool(["false", "true"].index(text.lower())),
    Kind.DATE: date.fromisoformat,
    Kind.TIME_STAMP: datetime.fromisoformat,
    Kind.ZONED: datetime.fromisoformat,
}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([,.])\d{3}(\1\d{3})*")
_FRACTION = re.compile(r"-?(\d+[,.](\d\d?|\d{4,})|0[,.]\d+)")
_QUOTES = re.compile('"*')
_EMPTY = '""'
"""Empty text, which an empty cell is not. Text of nothing but quotes has these two in front."""


def cell_for(value: Value) -> str:
    """The cell that `declared` reads as this value, under a heading of ours."""
    return _EMPTY + value if isinstance(value, str) and _QUOTES.fullmatch(value) else as_text(value)


def declared(cells: Sequence[str], heading: Heading, source: str) -> Sequence[Value | None]:
    """A column in which some cell belies its heading is typed as if that declared nothing, with a warning."""
    if heading.kind is Kind.TEXT and not heading.is_list:
        return [_text(cell, heading) if cell else None for cell in cells]
    distinct = list(filter(None, dict.fromkeys(cells)))
    if not heading.is_list:
        return list(map(_scalars(distinct, heading, source).get, cells))
    elements = {cell: _elements(cell, heading) for cell in distinct}
    scalars = _scalars(list(dict.fromkeys(chain.from_iterable(elements.values()))), heading, source)
    lists = {cell: as_value(list(map(scalars.get, texts))) for cell, texts in elements.items()}
    return list(map(lists.get, cells))


def _text(cell: str, heading: Heading) -> str:
    return cell.removeprefix(_EMPTY) if heading.is_ours and _QUOTES.fullmatch(cell) else cell


def _elements(cell: str, heading: Heading) -> list[str]:
    if cell[0] + cell[-1] == "[]":
        with suppress(ValueError, RecursionError):
            return [as_text(each) for each in json.loads(cell) if each is not None]
    return list(filter(None, map(str.strip, cell.split(heading.delimiter or ";"))))


def _scalars(texts: Sequence[str], heading: Heading, source: str) -> Mapping[str, Any]:
    if heading.kind is None or heading.kind not in _PARSERS:
        return dict(zip(texts, texts, strict=True))
    zone = _zone(heading, source)
    with suppress(ValueError, OverflowError):
        return {text: _fitted(_PARSERS[heading.kind](text), heading.kind, zone) for text in texts}
    plain = _ungrouped(texts) if heading.kind is Kind.INTEGER else texts
    values = dict(zip(texts, typed(plain, heading.name, source), strict=True))
    with suppress(ValueError, OverflowError):
        return {text: _fitted(value, heading.kind, zone) for text, value in values.items()}
    problem = f"the column {heading.name!r} is declared as {heading.type}, but not all its cells are"
    _log.warning("%s: %s, so it has the type that they fit.", source or "The table", problem)
    return values


def _ungrouped(texts: Sequence[str]) -> Sequence[str]:
    """An integer has no decimals, so a comma or a point parts thousands, unless all end as 5.000 does."""
    if all(text.endswith(".000") for text in texts) or any(map(_FRACTION.fullmatch, texts)):
        return texts
    return [re.sub("[,.]", "", text) if _THOUSANDS.fullmatch(text) else text for text in texts]


def _fitted(given: Any, kind: Kind, zone: tzinfo | None) -> Value | None:
    if kind is Kind.FLOAT and type(given) is int:
        given = float(given)
    if kind is Kind.INTEGER and is_whole(given):
        given = int(given)
    if kind in (Kind.TIME_STAMP, Kind.ZONED) and type(given) is date:
        given = datetime.combine(given, time())
    if zone and isinstance(given, datetime) and not given.tzinfo:
        given = given.replace(tzinfo=zone)
    if (value := as_value(given)) is not None and (isinstance(value, list) or Kind.of(value) is not kind):
        raise ValueError(given)
    return value


def _zone(heading: Heading, source: str) -> tzinfo | None:
    if heading.kind is not Kind.ZONED:
        return None
    with suppress(ValueError):
        return datetime.strptime(heading.zone.replace("UTC", "Z"), "%z").tzinfo
    with suppress(ValueError, LookupError, OSError):
        return ZoneInfo(heading.zone)
    _log.warning("%s: %r is no time zone that is known here.", source or "The table", heading.zone)
    return None
