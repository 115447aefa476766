"""Which column of a sheet is what, and its rows of data."""

import logging
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import unquote

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.columns import Columns
from reasoner.adapters.formats.tables.delimited import is_quoted
from reasoner.adapters.formats.tables.dialects import PLAIN, Dialect
from reasoner.adapters.formats.tables.sheet import Row, Sheet, filled
from reasoner.adapters.formats.tables.words import Header

_log = logging.getLogger(__name__)

Recognises = Callable[[Sequence[str], Sequence[Row]], bool]
"""Whether some cells could be the header of the rows beneath them."""


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    columns: Columns
    header: Sequence[str] = ()
    """Empty if the columns have no names."""
    above: int = 0
    """How many rows come before the data: titles, and the header."""
    places: Mapping[str, int] = field(default_factory=dict)
    """The column in each role, counted from 0."""
    dialect: Dialect = PLAIN
    width: int = 0
    """The most cells that a row may fill."""
    ragged: bool = False
    """Whether it may fill more after all, because the user has chosen the columns to read."""

    @property
    def beneath(self) -> Sequence[Row]:
        """A sample of the data."""
        return self.sheet.sample[self.above :]

    @property
    def by_position(self) -> bool:
        """Whether no words tell which column is what."""
        return not self.header or (
            "head" in self.places and not (self.dialect.name or Header(self.header, ()).ends())
        )

    def name(self, place: int) -> str:
        """What `--columns` calls a column."""
        cell = self.header[place].strip('"') if place < len(self.header) else ""
        is_clear = [each.strip('"').casefold() for each in self.header].count(cell.casefold()) == 1
        return cell if cell and is_clear and not cell.isdigit() and "=" not in cell else str(place + 1)

    def option(self, places: Mapping[str, int]) -> str:
        """What to type for a reading."""
        return "--columns " + shlex.quote(",".join(f"{role}={self.name(at)}" for role, at in places.items()))

    def tell(self, reading: Reading) -> None:
        """Enter the layout in the account of its input."""
        account, kind = reading.account, self.sheet.kind
        account.format = f"{self.dialect.name} in {kind}" if self.dialect.name else kind
        if not self.header:
            account.format += " with no header"
        used = max(
            (place for _, cells in self.beneath for place, cell in enumerate(cells) if cell), default=-1
        )
        there = [place for place, cell in enumerate(self.header) if cell] or range(used + 1)
        account.columns |= {
            role: self.name(at) for role, at in self.places.items() if self.header or at <= used
        }
        others = [place for place in there if place not in self.places.values()]
        account.left_out += [self.name(at) if self.header else f"column {at + 1}" for at in others]
        reading.skipped["columns with other headers"] += len(others)

    def rows(self, reading: Reading) -> Iterator[Row]:
        """Each row of data, padded so that it has every column and ends in an empty cell."""
        sheet, width = self.sheet, self.width
        reading.skipped["title rows"] += max(self.above - 1, 0)
        if sheet.separator == "\t" and not (self.dialect.rdf or sheet.escaped):
            self._warn_of_quotes()
        header, padding = list(self.header) if self.above else None, [""] * (width + 1)
        for line, cells in islice(sheet.rows, self.above, None):
            if cells == header:
                reading.skipped["repeated headers"] += 1
            elif len(cells) > width and not self.ragged and any(cells[width:]):
                advice = "" if self.header else "; name them in a header row, or choose some with --columns"
                raise sheet.error(f"expected at most {width} columns, but found {len(cells)}{advice}", line)
            else:
                yield line, [*(map(unquote, cells) if sheet.escaped else cells), *padding]

    def missing(self, row: Row) -> Exception:
        """The error for a row in which a required cell is empty."""
        (line, cells), needed = row, self.columns.needed
        found, present = filled(cells), len(cells) - self.width - 1
        if self.sheet.separator and (found == 1 or present < len(needed)):
            expected = f"{len(needed)} columns ({', '.join(needed)}) in {self.sheet.kind}"
            advice = {
                1: "; a title is skipped only above a header row, and --separator names another separator",
                2: "; for a list of edges, use --relation NAME",
            }
            return self.sheet.error(f"expected {expected}, but found {found}{advice.get(found, '')}", line)
        role = next((role for role, place in self.places.items() if not cells[place]), needed[0])
        return self.sheet.error(f"the {role} is missing", line)

    def _warn_of_quotes(self) -> None:
        if any(is_quoted(cell) for _, cells in self.beneath for cell in cells):
            _log.warning(
                "%s has quoted cells, and in a tab-separated file the quotes stay.", self.sheet.source
            )


def find_header(sample: Sequence[Row], columns: Columns, recognises: Recognises) -> int | None:
    """Which row of a sample is the header.

    The words of `columns` make one wherever they stand. Any others, such as `from` or `type`, could be
    data: they make a header only above all the data, and only if no row beneath repeats them.
    """
    sure = next(
        (at for at, (_, cells) in enumerate(sample) if columns.named_by(cells) == columns.required), None
    )
    first = next((at for at, (_, cells) in enumerate(sample) if _is_data(cells, columns)), len(sample))
    if sure is not None and sure <= first:
        return sure
    for at, (_, cells) in enumerate(sample[: first + 1]):
        beneath = [row for row in sample[at + 1 :] if row[1] != cells]
        if columns.named_by(cells) > 1 or (recognises(cells, beneath) and stands_out(cells, beneath)):
            return at
    return sure


def stands_out(cells: Sequence[str], beneath: Sequence[Row]) -> bool:
    """Whether a row is unlike data. In a wide table, one word such as `source` may recur by chance."""
    if not beneath:
        return any(len(cell) > 2 for cell in cells)
    recurring = set(filter(None, cells)) & {cell for _, others in beneath for cell in others}
    return len(recurring) <= filled(cells) // 4


def headed(sheet: Sheet, columns: Columns, at: int | None, is_given: bool | None) -> Layout:
    """A layout with no roles yet, from the header that was found and from `--header` or `--no-header`."""
    if sheet.names:
        return Layout(sheet, columns, sheet.names, width=len(sheet.names))
    if at is None and is_given and sheet.sample:
        widths = [max(place for place, cell in enumerate(cells) if cell) for _, cells in sheet.sample]
        usual = max(Counter(widths).items(), key=lambda each: each[::-1])[0]
        at = next(at for at, width in enumerate(widths) if width >= usual)
    if at is None or is_given is False:
        return Layout(sheet, columns, width=columns.positional)
    line, header = sheet.sample[at]
    for title, cells in () if is_given else sheet.sample[:at]:
        if _is_data(cells, columns):
            problem = f"this looks like data, but line {line} looks like the header"
            raise sheet.error(f"{problem}; put a header row first, or use --header or --no-header", title)
    return Layout(sheet, columns, header, at + 1, width=len(header))


def _is_data(cells: Sequence[str], columns: Columns) -> bool:
    return filled(cells) >= columns.required and not cells[0].startswith("#")
