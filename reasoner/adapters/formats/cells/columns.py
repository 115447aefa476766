"""Choosing the one spelling that reads a whole column. Each distinct cell is read once."""

import ast
import json
import logging
import re
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from reasoner.adapters.formats.cells import numbers, times
from reasoner.graph.properties import Scalar, Value, as_value
from reasoner.graph.properties.values import of_one_kind

_log = logging.getLogger(__name__)

Spelling = Callable[[str], Any]
"""Gives the value of a text, or None."""

_MARKER = re.compile(
    r"na|n/a|n\.a\.|<na>|-?nan|nat|null|\(null\)|none|nil|\\n|--?|[?.]|[+-]?inf(inity)?"
    r"|#(n/a|div/0!|value!|ref!|num!|null!|name\?)",
    re.I,
)
"""How people and programs write that a value is missing. Among words they are words: NA may be Namibia."""
_SAMPLE = 200


def typed(cells: Sequence[str], name: str, source: str, *, commas: bool = False) -> list[Value | None]:
    """The values of the column `name`, with None for an empty cell. Notices name its `source`.

    `commas` says that decimal commas are as likely as points, as they are between semicolons.
    """
    texts = dict.fromkeys(filter(None, map(str.strip, dict.fromkeys(cells))))
    markers = dict.fromkeys(filter(_MARKER.fullmatch, texts))
    column = _Column([text for text in texts if text not in markers], name, source)
    values = column.booleans() or column.numbers(commas) or column.times() or column.lists()
    if not values:
        column.explain()
        return [cell if cell.strip() else None for cell in cells]
    if markers:
        _log.info("%s takes %s for a missing value.", column.place, " and ".join(map(repr, markers)))
    return list(map(values.get, map(str.strip, cells)))


def dates(texts: Sequence[str], name: str, source: str) -> list[Value | None]:
    """The dates that some strings stand for, with None for an empty one, or else the strings themselves."""
    column = _Column(list(filter(None, dict.fromkeys(map(str.strip, texts)))), name, source)
    values = column.times()
    return list(map(values.get, map(str.strip, texts))) if values else list(texts)


def of_one_list(lists: Collection[Sequence[Scalar]], name: str, source: str) -> list[Value | None]:
    """Lists whose elements are all of one kind, with None for an empty one."""
    elements: list[Any] = of_one_kind(chain.from_iterable(lists))
    if elements and isinstance(elements[0], str) and all(map(str.strip, elements)):
        elements = dates(elements, name, source)
    rest = iter(elements)
    return [list(islice(rest, len(each))) or None for each in lists]


class _Column:
    """Distinct texts. A method gives the value of each, or nothing unless all are of its type."""

    def __init__(self, texts: Sequence[str], name: str, source: str):
        self.texts, self.name, self.source = texts, name, source
        self.place = f"{source}: the column {name!r}" if source else f"The column {name!r}"
        self._is_explained = False

    def booleans(self) -> Mapping[str, Value]:
        return self._read(_boolean)

    def numbers(self, commas: bool) -> Mapping[str, Value]:
        points, marks = self._read(numbers.with_point), set("".join(self.texts)) & {",", "."}
        is_open = "," in marks or (commas and marks)
        others = self._read(numbers.with_comma) if is_open else {}
        if points and others:
            cell = next(text for text in self.texts if points[text] != others[text])
            cure = f"If those are thousands, head it '{self.name} (integer)'; else add a fourth decimal."
            return self._doubt(f"{cell!r} could be {points[cell]} or {others[cell]}", cure)
        values = points or others
        if code := numbers.code_among(values, values.values()):
            self._is_explained = True
            _log.info("%s is text, because %r looks like a code.", self.place, code)
            return {}
        if others and "," in marks and not commas:
            _log.info("%s is read with decimal commas.", self.place)
        return _widened(values)

    def times(self) -> Mapping[str, Value]:
        days = self._read(times.day_first)
        is_settled = days and all(text[:4].isdecimal() for text in self.texts)
        months = days if is_settled else self._read(times.month_first)
        if days and months and days != months:
            cell = next(text for text in self.texts if days[text] != months[text])
            problem = f"no cell tells whether {cell!r} starts with its day or its month"
            return self._doubt(
                problem, f"Write its dates as {days[cell]:%Y-%m-%d} or {months[cell]:%Y-%m-%d}."
            )
        if self.texts and all(map(times.lacks_century, self.texts)):
            return self._doubt(
                f"{self.texts[0]!r} does not tell its century", "Write years with four digits."
            )
        return _widened(days or months)

    def lists(self) -> Mapping[str, Value | None]:
        lists = self._read(_list)
        return dict(zip(lists, of_one_list(lists.values(), self.name, self.source), strict=True))

    def explain(self) -> None:
        """Name the cell that keeps a column of numbers or of dates from being one."""
        sample = self.texts[:_SAMPLE]
        if sample and all(map(numbers.has_unit, sample)):
            self._doubt(f"{sample[0]!r} has a unit", "To compare its numbers, move that to the heading.")
        for kind, spellings in _USUAL.items() if not self._is_explained else ():
            fits = {each: sum(each(text) is not None for text in sample) for each in spellings}
            best = max(fits, key=fits.__getitem__)
            stray = (text for text in self.texts if best(text) is None)
            if 2 * fits[best] > len(sample) and (cell := next(stray, None)) and not cell.isdecimal():
                self._doubt(f"{cell!r} is not {kind} like the others", "Correct that cell, or empty it.")
                return

    def _read(self, spelling: Spelling) -> dict[str, Any]:
        values = {}
        for text in self.texts:
            if (value := spelling(text)) is None:
                return {}
            values[text] = value
        return values

    def _doubt(self, problem: str, cure: str) -> dict[str, Value]:
        self._is_explained = True
        _log.warning("%s stays text, because %s. %s", self.place, problem, cure)
        return {}


def _widened(values: Mapping[str, Scalar]) -> Mapping[str, Scalar]:
    return dict(zip(values, of_one_kind(values.values()), strict=True))


def _boolean(text: str) -> bool | None:
    return {"true": True, "false": False}.get(text.lower())


def _list(text: str) -> Collection[Scalar] | None:
    """A JSON array, or a list as Python prints it, which is how pandas saves one."""
    for parse in (json.loads, ast.literal_eval) if text[0] + text[-1] == "[]" else ():
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            with warnings.catch_warnings(action="ignore"):
                given = parse(text)
            if isinstance(given, list) and all(isinstance(each, str | int | float | None) for each in given):
                return values if isinstance(values := as_value(given), list) else []
    return None


_USUAL: Mapping[str, Sequence[Spelling]] = {
    "a number": (numbers.with_point, numbers.with_comma),
    "a date": (times.day_first, times.month_first),
    "true or false": (_boolean,),
}
