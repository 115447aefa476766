"""Values by their XML Schema datatypes, which both RDF and GraphML declare."""

import logging
import re
from collections.abc import Callable, Mapping
from datetime import date, timedelta

from reasoner.adapters.formats.cells import times
from reasoner.graph.properties import Kind, Scalar

_log = logging.getLogger(__name__)

INTEGERS = (
    *("integer", "long", "int", "short", "byte"),
    *("unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte"),
    *("positiveInteger", "negativeInteger", "nonPositiveInteger", "nonNegativeInteger"),
)
DATATYPES: Mapping[Kind, str] = {
    Kind.INTEGER: "integer",
    Kind.FLOAT: "double",
    Kind.TEXT: "string",
    Kind.BOOLEAN: "boolean",
    Kind.DATE: "date",
    Kind.TIME_STAMP: "dateTime",
    Kind.ZONED: "dateTime",
}
"""What each kind of value is written as."""

_ZONE = r"(?:Z|[+-]\d\d:\d\d)?"
_DAY = re.compile(rf"\+?(\d{{4}}-\d\d?-\d\d?)(?:{_ZONE}|([T ].+))")
_YEAR = re.compile(rf"([+-]?\d+)(?:-01-01)?{_ZONE}")  # Some versions of rdflib add the day.
_END_OF_DAY = re.compile(r"T24(?=:00:00(?!\.0*[1-9]))")


def _boolean(text: str) -> bool | None:
    return {"true": True, "1": True, "false": False, "0": False}.get(text.lower())


def _time(text: str) -> date | None:
    """The zone of a day with no time is dropped."""
    if not (found := _DAY.fullmatch(text)):
        return None
    clock, days_later = _END_OF_DAY.subn("T00", found[2] or "")
    moment = times.day_first(found[1] + clock)
    return moment and moment + timedelta(days_later)


def _year(text: str) -> int | None:
    return int(found[1]) if (found := _YEAR.fullmatch(text)) else None


PARSERS: Mapping[str, Callable[[str], Scalar | None]] = {
    **dict.fromkeys(INTEGERS, int),
    **dict.fromkeys(("decimal", "float", "double"), float),
    **dict.fromkeys(("date", "dateTime", "dateTimeStamp"), _time),
    "boolean": _boolean,
    "gYear": _year,
}
"""For each datatype whose values are not text."""


class Literals:
    """Reads the literals of one input, and remembers those that do not fit their datatypes."""

    def __init__(self) -> None:
        self._misfits = 0
        self._example = ""

    def read(self, text: str, datatype: str, name: str) -> Scalar:
        """A value of the property `name`, for a key of `PARSERS`. An ill-typed one stays text."""
        try:
            if (value := PARSERS[datatype](text.strip())) is not None:
                return value
        except (ValueError, OverflowError):
            pass
        self._misfits += 1
        self._example = self._example or f"{text[:80]!r} in {name!r}, which cannot be read as {datatype}"
        return text

    def warn(self, source: str) -> None:
        if self._misfits:
            problem = "%s: values that do not fit their declared type stay text (%d in all), such as %s."
            _log.warning(problem, source, self._misfits, self._example)
