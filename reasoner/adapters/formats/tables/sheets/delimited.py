"""Text with a separator between its cells, and finding which one that is."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from reasoner.adapters.formats.tables.sheets.blocks import Block, Bulk, Outlet
from reasoner.adapters.formats.tables.sheets.sheet import SAMPLE, Expected, Row, Sheet, filled
from reasoner.errors import InputError
from reasoner.streams import passages

_log = logging.getLogger(__name__)

ESCAPED = "# percent-encoded"
"""The first line of a table whose cells could not all be written as they are."""
_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "pipe", " ": "space"}
_PREAMBLE = re.compile(r"sep=(.)\s*|\d+[\s,;]*")
"""Excel's name for the separator, or OpenKE's count of the rows."""
_PASSAGE = 1 << 20
"""The characters of a block. One odd row sends no more than these the slow way."""
_PASSAGES = 128
"""How many blocks are stated as one. A name is looked up once for them all."""


class Tabs(csv.excel_tab):
    quoting, quotechar, lineterminator = csv.QUOTE_NONE, None, "\n"


def read_delimited(path: Path, encoding: str, expected: Expected, separator: str | None = None) -> Sheet:
    text, opening = passages(path, encoding, _PASSAGE), list[str]()
    while len(opening) < SAMPLE and (passage := next(text, None)) is not None:
        opening += passage
    sample = opening[:SAMPLE]
    first = sample[0] if sample else ""
    escaped, preamble = first.rstrip(",;\t\r\n") == ESCAPED, _PREAMBLE.fullmatch(first)
    if escaped or (preamble and len(sample) > 1):
        opening[0] = sample[0] = ""
    separator = separator or (preamble and preamble[1]) or _separator(sample, expected, path)
    quoted = separator != "\t" or _header_is_quoted(sample, expected)
    outlet = Outlet()
    rows = _split_or_offer(chain([opening], text), separator, quoted, path, outlet)
    kind = f"{_NAMES.get(separator, repr(separator))}-separated text"
    return Sheet(path, kind, rows, separator=separator, escaped=escaped, outlet=None if escaped else outlet)


def split_lines(
    text: Iterable[str], separator: str, quoted: bool, path: Path | None = None, start: int = 1
) -> Iterator[Row]:
    """The rows that are not empty, with the space around each cell dropped. The first line is `start`."""
    if quoted and separator not in "\t;,":
        yield from _split_loosely(text, separator, start)
        return
    dialect = csv.excel if quoted else Tabs
    reader = csv.reader(text, dialect, delimiter=separator, skipinitialspace=True, strict=True)
    line = start
    try:
        for raw in reader:
            if any(cells := list(map(str.strip, raw))):
                yield line, cells
            line = reader.line_num + start
    except csv.Error as error:
        problem = f'a quoted cell does not end properly ({error}); write a quote inside one as ""'
        raise InputError(problem, path, line) from None


def _split_or_offer(
    rest: Iterator[list[str]], separator: str, quoted: bool, path: Path, outlet: Outlet
) -> Iterator[Row]:
    """`split_lines`, less the passages that the outlet takes. The first never is, so a small file is rows."""
    line, taken = 1, list[Block]()
    for passage in rest:
        text = "".join(passage)
        is_regular = separator in _NAMES and (not quoted or _is_plainly_quoted(text, separator))
        block = _accepted(text, separator, quoted, outlet.bulk) if is_regular and outlet.bulk else None
        if taken and not (block and block.width == taken[0].width and len(taken) < _PASSAGES):
            _state(taken, outlet)
        if block:
            taken.append(block)
        elif is_regular and (outlet.bulk or line == 1):
            yield from split_lines(passage, separator, quoted, path, line)
        else:  # No block is wanted, or a quoted cell may run on into the next passage.
            yield from split_lines(chain(passage, chain.from_iterable(rest)), separator, quoted, path, line)
        line += len(passage)
    _state(taken, outlet)


def _is_plainly_quoted(text: str, separator: str) -> bool:
    """Whether all quotes stand around whole cells within one line, where every parser agrees on them."""
    ends = re.escape(separator) + r"\r\n"
    cell = rf'"(?<![^{ends}]")[^"\r\n]*(?:""[^"\r\n]*)*"(?![^{ends}])'
    return '"' not in text or '"' not in re.sub(cell, "", text)


def _accepted(text: str, separator: str, quoted: bool, bulk: Bulk) -> Block | None:
    block = Block.parse(text, separator, quoted)
    if block is None or (separator == " " and not all(map(block.is_full, range(block.width)))):
        return None  # Several spaces are one separator.
    return block if bulk.accepts(block) else None


def _state(taken: list[Block], outlet: Outlet) -> None:
    if taken and outlet.bulk:
        outlet.bulk.state(Block.concatenate(taken))
    taken.clear()


def _split_loosely(text: Iterable[str], separator: str, start: int) -> Iterator[Row]:
    """Only some tools quote between pipes and spaces, so only quotes around a whole cell count."""
    mark = re.escape(separator)
    cell = re.compile(rf' *(?:"((?:[^"]|"")*)" *?|([^{mark}]*)){mark}')
    for line, raw in enumerate(text, start):
        found = cell.findall(raw.strip() + separator)
        if any(cells := [(inner.replace('""', '"') or bare).strip() for inner, bare in found]):
            yield line, cells


def _tried(sample: Sequence[str], separator: str) -> list[Row]:
    """The rows up to the first bad one, for a sample may be cut short or tried with the wrong separator."""
    rows: list[Row] = []
    with suppress(InputError):
        rows.extend(split_lines(sample, separator, separator != "\t"))
    return rows


def _separator(sample: Sequence[str], expected: Expected, path: Path) -> str:
    """The separator that reveals a header, or else that gives most rows a likely number of cells."""
    written = [line for line in sample if line.strip()]
    data = [line for line in written if not line.startswith("#")] or written
    widths = {each: [filled(cells) for _, cells in _tried(data, each)] for each in _NAMES}
    fits = {each: sum(width in expected.widths for width in widths[each]) for each in "\t;,|"}
    if min(widths["\t"], default=0) >= expected.widths.start:
        return "\t"
    for separator in fits:
        if expected.knows(_tried(sample, separator)):
            return separator
    # Names hold spaces, so those separate only where nothing else is in every row beneath the first.
    if not any(all(each in line for line in data[1:] or data) for each in fits):
        all_fit = expected.spaced and all(width in expected.widths for width in widths[" "])
        if all_fit or expected.knows(_tried(sample, " ")):
            return " "
    # Where nothing fits, the commonest gives the most telling error.
    best = max(fits, key=fits.__getitem__ if any(fits.values()) else "".join(sample).count)
    if best == ";" and fits[";"] == fits[","] > 0:
        raise InputError("both commas and semicolons could separate its columns; use --separator", path)
    if best != "|" and fits[best] == fits["|"] > 0:
        _log.warning(
            "%s is read as %s-separated. If pipes separate it, use --separator '|'", path, _NAMES[best]
        )
    return best


def _header_is_quoted(sample: Sequence[str], expected: Expected) -> bool:
    """Between tabs a quote is an ordinary character, unless the header itself is quoted, as R writes it."""
    first = [row for row in _tried(sample, "\t") if filled(row[1]) > 1][:1]
    quoted = any(all(map(is_quoted, filter(None, cells))) for _, cells in first)
    return quoted and (expected.needs_header or expected.knows(first))


def is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'
