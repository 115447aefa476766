"""The columns of a table of rules: which holds what, and the measures that a row's figures give."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from enum import Enum

from reasoner.errors import InputError
from reasoner.rules.measures import Measures


class Column(Enum):
    """Each has the titles that AMIE's releases give it. Where a table has several, the first counts."""

    RULE = ("rule",)
    COVERAGE = ("head coverage",)
    CONFIDENCE = ("std confidence", "standard confidence", "confidence")
    PCA_CONFIDENCE = ("pca confidence",)
    SUPPORT = ("positive examples", "support")
    PAIRS = ("body size", "body pairs")
    PCA_PAIRS = ("pca body size",)


Layout = Sequence[Column | None]
"""What each cell of a row holds, if it matters."""
Row = Mapping[Column, str]

_ANYBURL = (Column.PAIRS, Column.SUPPORT, Column.CONFIDENCE, Column.RULE)
_AMIE = tuple(Column)
_AMIE_WITH_ONE_CONFIDENCE = (Column.RULE, Column.COVERAGE, Column.CONFIDENCE, Column.SUPPORT, Column.PAIRS)
_SPREADSHEET_QUOTES = re.compile(r'(?!.*\\""  )"((?:[^"]|"")*)"')
"""Around a whole cell, unlike those of a JSON string that begins one."""
_COUNT = re.compile(r"(-?\d{1,18})(?:[.,]00?)?")
_SHARE = re.compile(r"-?\d*[.,]?\d+(?:[eE][-+]?\d+)?")


def header_of(line: str) -> Layout | None:
    """The layout that a line names, if it is a header."""
    titles = [re.sub(r"[^a-z]", "", cell.lower()) for cell in re.split(r"[\t;,]", line)]
    layout: list[Column | None] = [None] * len(titles)
    for column in Column:
        if found := [title for each in column.value if (title := each.replace(" ", "")) in titles]:
            layout[titles.index(found[0])] = column
    return layout if Column.RULE in layout and sum(map(bool, layout)) > 1 else None


def row_of(line: str, header: Layout | None) -> Row:
    """Cells are read by the header. If none fits, they are in the order in which the miners write them."""
    for cells in _cells(line):
        usual = _AMIE if len(cells) >= len(_AMIE) else _AMIE_WITH_ONE_CONFIDENCE
        fitting = [header] if header and len(cells) <= len(header) else []
        for layout in (*fitting, usual, *([_ANYBURL] if len(cells) == len(_ANYBURL) else [])):
            row = {column: cell for column, cell in zip(layout, cells, strict=False) if column}
            is_whole = layout is header or len(row) == len(layout)
            if is_whole and len(row) > 1 and re.search("<=|=>", row.get(Column.RULE, "")):
                return row
    columns = "AnyBURL's (body pairs, support, confidence, rule) or AMIE's (the rule, then its figures)"
    raise InputError(f"expected tab-separated columns: {columns}")


def measures_of(row: Row) -> Measures:
    """With no count of body pairs, that under the PCA stands in, and so the rule has its PCA confidence."""
    if not row.get(Column.SUPPORT):
        raise InputError("a rule needs its support, in a column named Support or Positive Examples")
    support = _count(row, Column.SUPPORT)

    def size(count: Column, share: Column) -> int:
        """AMIE writes -1 or 0 for a size that it did not compute, and its share then means nothing."""
        if row.get(count) and _count(row, count) <= 0:
            return 0
        _require_finite(row.get(share, ""))
        return _count(row, count) if row.get(count) else _whole(support, row, share)

    pca_pairs = size(Column.PCA_PAIRS, Column.PCA_CONFIDENCE)
    pairs = size(Column.PAIRS, Column.CONFIDENCE) or pca_pairs
    return Measures(support, pairs, pca_pairs, _whole(support, row, Column.COVERAGE), exact=False)


def _cells(line: str) -> list[list[str]]:
    """The ways to part a line: at tabs, as the miners do, or as a spreadsheet saves it."""
    if "\t" in line:
        tabbed = ((cell, _SPREADSHEET_QUOTES.fullmatch(cell)) for cell in line.split("\t"))
        ways = [[quoted[1].replace('""', '"') if quoted else cell for cell, quoted in tabbed]]
    else:
        ways = [next(csv.reader([line], delimiter=each)) for each in ";,"]
    for cells in ways:
        while cells and not cells[-1].strip():
            cells.pop()
    return [[cell.strip() for cell in cells] for cells in ways]


def _count(row: Row, column: Column) -> int:
    if not (found := _COUNT.fullmatch(row[column])):
        raise InputError(f"expected a count, in plain digits, and found {row[column]!r}")
    return int(found[1])


def _require_finite(text: str) -> None:
    try:
        share = float(text.replace(",", ".").replace("∞", "inf"))
    except ValueError:
        return
    if not math.isfinite(share):
        raise InputError(f"a confidence or a coverage is a finite number, not {text!r}")


def _whole(part: int, row: Row, column: Column) -> int:
    """The number that `part` is a share of, or 0 if the row does not tell."""
    text = row.get(column, "")
    if text.lower() in ("", "nan"):
        return 0
    _require_finite(text)
    if not _SHARE.fullmatch(text):
        raise InputError(f"expected a share such as 0.25, and found {text!r}")
    share = float(text.replace(",", "."))
    return round(part / share) if share > 1e-18 else 0
