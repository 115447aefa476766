"""Tables as people save them: any of three separators, with or without a header and a title."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from urllib.parse import unquote

from reasoner.adapters.formats.reading import Reading
from reasoner.errors import InputError
from reasoner.streams import lines

_log = logging.getLogger(__name__)

Row = tuple[int, Sequence[str]]
"""The number of a row's first line, and its cells."""

SAMPLE = 50
"""The lines at the top of a file in which its separator and its header are looked for."""
ESCAPED = "# percent-encoded"
"""The first line of a table whose cells could not all be written as they are."""
_QUOTED = re.compile(r'(^|\t)"[^\t]*"(\t|\s*$)')


class Tabs(csv.excel_tab):
    quoting, quotechar, lineterminator = csv.QUOTE_NONE, None, "\n"


@dataclass(frozen=True)
class Columns:
    """The columns of one kind of table."""

    words: Mapping[str, str]
    """Each column in order, with the other words by which a header may call it."""
    required: int
    """How many of the first columns every table has."""
    positional: int
    """How many columns a table without a header may have."""
    blank: str | None = None
    """If the last required cell may be empty, what to call the rows that are skipped for it."""

    def locate(self, header: Sequence[str]) -> list[int | None] | None:
        """Where a header has each column, or None if the row is not a header."""
        places = self._places(header)
        return None if None in places[: self.required] else places

    def resembles_header(self, row: Sequence[str]) -> bool:
        return sum(place is not None for place in self._places(row)[: self.required]) > 1

    def _places(self, header: Sequence[str]) -> list[int | None]:
        cells = [re.sub(r"[\s_-](id|name|entity)$", "", cell.strip('"').casefold()) for cell in header]
        return [
            next((cells.index(word) for word in (name, *others.split()) if word in cells), None)
            for name, others in self.words.items()
        ]

    @property
    def summary(self) -> str:
        return ", ".join(list(self.words)[: self.required])


def read_table(path: Path, columns: Columns, reading: Reading) -> Iterator[Row]:
    """Each row of data with a cell for every column, in the order of `columns`. An absent cell is empty."""
    text = lines(path, reading.options.encoding)
    sample = list(islice(text, SAMPLE))
    escaped = bool(sample) and sample[0].rstrip(",;\t\r\n") == ESCAPED
    if escaped or (sample and re.fullmatch(r"sep=.\s*", sample[0])):
        sample[0] = ""
    separator = _separator(sample, columns, path)
    if separator == "\t" and any(map(_QUOTED.search, sample)):
        _log.warning("%s has quoted cells, and in a tab-separated file the quotes stay.", path)
    rows = _rows(chain(sample, text), separator, path)
    header: Sequence[str] = ()
    places: list[int | None] = [
        each if each < columns.positional else None for each in range(len(columns.words))
    ]
    if found := _header(_tolerant_rows(sample, separator), columns):
        line, header, places = found
        _skip_title(rows, line, columns, path, reading)
        if ignored := len(list(filter(None, header))) - sum(place is not None for place in places):
            reading.skipped["columns with other headers"] += ignored
    elif (first := next(_tolerant_rows(sample, separator), None)) and columns.resembles_header(first[1]):
        raise InputError(
            f"this looks like a header, but a header must name {columns.summary}", path, first[0]
        )
    width, required = len(header) or columns.positional, columns.required
    # Every row is padded with an empty cell, from which the absent columns are taken.
    pick, padding = itemgetter(*(-1 if place is None else place for place in places)), [""] * (width + 1)
    for line, cells in rows:
        if cells == header:
            reading.skipped["repeated headers"] += 1
            continue
        row = pick([*cells, *padding])
        fits = len(cells) <= width or not any(cells[width:])
        if fits and all(row[:required]):
            yield line, list(map(unquote, row)) if escaped else row
        elif fits and columns.blank and len(cells) >= required and all(row[: required - 1]):
            reading.skipped[columns.blank] += 1
        else:
            raise InputError(_misfit(cells, row, width, columns), path, line)


def _rows(text: Iterable[str], separator: str, path: Path | None = None) -> Iterator[Row]:
    """The rows that are not empty, with the space around each cell dropped."""
    dialect = Tabs if separator == "\t" else csv.excel
    reader = csv.reader(text, dialect, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for raw in reader:
            if any(cells := list(map(str.strip, raw))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f'a quoted cell does not end properly ({error}); write a quote inside one as ""'
        raise InputError(problem, path, line) from None


def _tolerant_rows(sample: Sequence[str], separator: str) -> Iterator[Row]:
    """The rows up to the first bad one, for a sample may be cut short or tried with the wrong separator."""
    try:
        yield from _rows(sample, separator)
    except InputError:
        return


def _header(rows: Iterable[Row], columns: Columns) -> tuple[int, Sequence[str], list[int | None]] | None:
    return next(((line, cells, places) for line, cells in rows if (places := columns.locate(cells))), None)


def _separator(sample: Sequence[str], columns: Columns, path: Path) -> str:
    """The separator that reveals a header, or else that gives most rows a likely number of cells."""
    fits = {}
    for separator in "\t;,":
        rows = list(_tolerant_rows(sample, separator))
        widths = (sum(map(bool, cells)) for _, cells in rows)
        fits[separator] = sum(columns.required <= width <= columns.positional for width in widths)
        if _header(rows, columns) or (separator == "\t" and fits[separator] == len(rows) > 0):
            return separator
    # Where nothing fits, the commonest gives the most telling error.
    best = max(fits, key=fits.__getitem__ if any(fits.values()) else "".join(sample).count)
    if best != "\t" and fits[";"] == fits[","] > 0:
        problem = "both commas and semicolons could separate its columns"
        raise InputError(f"{problem}; add a header row ({columns.summary})", path)
    return best


def _skip_title(
    rows: Iterator[Row], header_line: int, columns: Columns, path: Path, reading: Reading
) -> None:
    for line, cells in rows:
        if line == header_line:
            return
        if sum(map(bool, cells)) >= columns.required and not cells[0].startswith("#"):
            problem = f"this looks like data, but line {header_line} looks like the header"
            raise InputError(f"{problem}; put a header row first", path, line)
        reading.skipped["title rows"] += 1


def _misfit(cells: Sequence[str], row: Sequence[str], width: int, columns: Columns) -> str:
    if any(cells[width:]):
        return f"expected at most {width} columns, but found {len(cells)}; name them all in a header row"
    if (filled := sum(map(bool, cells))) == 1 or len(cells) < columns.required:
        expected = f"{columns.required} columns ({columns.summary}) separated by tabs, commas or semicolons"
        hint = "; a title is skipped only above a header row" if filled == 1 else ""
        return f"expected {expected}, but found {filled}{hint}"
    return f"the {list(columns.words)[row.index('')]} is missing"
