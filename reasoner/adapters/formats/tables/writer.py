"""Writing a table so that every cell comes back as it was, and stays text in a spreadsheet."""

import csv
import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from urllib.parse import quote

from reasoner.adapters.formats.tables.layouts.kinds import Kind
from reasoner.adapters.formats.tables.sheets.delimited import ESCAPED, Tabs
from reasoner.adapters.formats.tables.sheets.sheet import SAMPLE
from reasoner.streams import LINE_LIMIT, suffix_of

# Reading would lose these, or a spreadsheet would run the cell as a formula or take it for a quoted one.
_UNSAFE = re.compile(r'[\t\n\r\0\ufeff]|^[\s=@"]|^[+-](?![\d.,-]*$)|\s$')


def write_whole(path: Path, kind: Kind, cells: Mapping[str, Sequence[str]]) -> None:
    """Write a table of text, or Parquet in its place if a row would be too long to be read again."""
    write_table(path, kind, cells)
    if has_long_lines(path):
        import pyarrow.parquet

        path.unlink()
        pyarrow.parquet.write_table(pyarrow.table(cells), path.with_suffix(".parquet"))


def has_long_lines(path: Path) -> bool:
    with path.open(encoding="utf-8", newline="") as file:
        return any(len(line) > LINE_LIMIT for line in file)


def write_table(path: Path, kind: Kind, cells: Mapping[str, Sequence[str]]) -> None:
    """Write columns that are read back exactly, separated by commas in a .csv and else by tabs.

    Other tools expect bare rows, so there is a header, or an escape, only where one is needed.
    """
    header, content = list(cells), list(cells.values())
    is_csv = suffix_of(path) == ".csv"
    sample = list(enumerate(map(list, islice(zip(*content, strict=True), SAMPLE))))
    escaped = tuple(header) in zip(*content, strict=True) or any(map(_UNSAFE.search, set(chain(*content))))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file) if is_csv else csv.writer(file, Tabs)
        if escaped:
            writer.writerow([ESCAPED])
        is_expected = is_csv or kind.needs_header or len(header) > kind.columns.required
        if escaped or is_expected or kind.knows(sample):
            writer.writerow(header)
        rows = zip(*content, strict=True)
        writer.writerows((_escape(row, header) for row in rows) if escaped else rows)


def _escape(row: Sequence[str], header: Sequence[str]) -> list[str]:
    cells = [quote(cell, safe="") if _UNSAFE.search(cell) else cell.replace("%", "%25") for cell in row]
    if cells == header:
        cells[0] = f"%{ord(cells[0][0]):02X}{cells[0][1:]}"
    return [re.sub("^-", "%2D", cell) for cell in cells]
