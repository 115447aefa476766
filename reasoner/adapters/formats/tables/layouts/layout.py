"""Which column of a sheet is what, and its rows of data."""

import logging
import shlex
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import unquote

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.columns import Columns
from reasoner.adapters.formats.tables.layouts.dialects import PLAIN, Dialect
from reasoner.adapters.formats.tables.sheets.blocks import Block, Bulk
from reasoner.adapters.formats.tables.sheets.delimited import is_quoted
from reasoner.adapters.formats.tables.sheets.sheet import Row, Sheet, filled
from reasoner.errors import InputError

_log = logging.getLogger(__name__)

ABSENT = -1
"""The place of a role that no column has. Every row of data ends in an empty cell."""
_ADVICE = {
    1: "; a title is skipped only above a header row, and --separator names another separator",
    2: "; for a list of edges, use --relation NAME",
}
"""By the number of cells in a row that has too few, where there is no header."""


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
    ragged: bool = False
    """Whether a row may have any number of further cells, because the user chose those to read."""

    @property
    def beneath(self) -> Sequence[Row]:
        """A sample of the data."""
        return self.sheet.sample[self.above :]

    def place(self, role: str) -> int:
        return self.places.get(role, ABSENT)

    def heading(self, role: str) -> str:
        """The header's cell over the column in a role, or nothing."""
        return [*self.header, ""][self.place(role) if self.header else ABSENT]

    def name(self, place: int) -> str:
        """What `--columns` calls a column."""
        names = [each.strip('"') for each in self.header]
        name = names[place] if place < len(names) else ""
        is_clear = [each.casefold() for each in names].count(name.casefold()) == 1
        return name if name and is_clear and not name.isdecimal() and "=" not in name else str(place + 1)

    def option(self, places: Mapping[str, int]) -> str:
        """What to type for a reading."""
        return "--columns " + shlex.quote(",".join(f"{role}={self.name(at)}" for role, at in places.items()))

    def tell(self, reading: Reading, properties: Collection[int] = ()) -> None:
        """Enter the layout in the account of its input. Some columns with no role are `properties`."""
        account, sheet = reading.account, self.sheet
        account.format = " in ".join(filter(None, [self.dialect.name, sheet.kind]))
        account.format += "" if self.header else " with no header"
        rows = [self.header] if self.header else [cells for _, cells in self.beneath]
        there = sorted({place for cells in rows for place, cell in enumerate(cells) if cell})
        account.columns |= {
            role: self.name(at) for role, at in self.places.items() if self.header or at in there
        }
        others = [place for place in there if place not in (*self.places.values(), *properties)]
        account.left_out += [self.name(at) if self.header else f"column {at + 1}" for at in others]
        reading.skipped["columns with other headers"] += len(others)
        reading.skipped["title rows"] += max(self.above - 1, 0)
        applies = {"header": True, "separator": sheet.separator, "sheet": sheet.title}
        reading.heeded |= set(filter(applies.get, applies))
        keeps_quotes = sheet.separator == "\t" and not (self.dialect.rdf or sheet.escaped)
        if keeps_quotes and any(is_quoted(cell) for _, cells in self.beneath for cell in cells):
            _log.warning("%s has quoted cells, and in a tab-separated file the quotes stay.", sheet.source)

    def rows(self, reading: Reading, bulk: Bulk | None = None) -> Iterator[Row]:
        """Each row of data, padded so that it has every column and ends in an empty cell.

        Those that `bulk` takes are left out. It is offered only blocks that the loop here would pass whole.
        """
        sheet, header = self.sheet, list(self.header) if self.above else None
        width = max(len(self.header) or self.columns.positional, *(at + 1 for at in self.places.values()))
        fewest = self.columns.required if sheet.separator else 0
        most, padding = sys.maxsize if self.ragged else width, [""] * (width + 1)

        def is_data(block: Block) -> bool:
            may_repeat = header and all(block.holds(*cell) for cell in enumerate(header))
            return fewest <= block.width <= most and not may_repeat

        if bulk and sheet.outlet:
            sheet.outlet.bulk = Bulk(lambda block: is_data(block) and bulk.accepts(block), bulk.state)
        for line, cells in islice(sheet.rows, self.above, None):
            if cells == header:
                reading.skipped["repeated headers"] += 1
            elif len(cells) < fewest:
                raise self._too_few(line, cells)
            elif len(cells) > most and any(cells[most:]):
                advice = "" if self.header else "; name them in a header row, or choose some with --columns"
                raise sheet.error(f"expected at most {most} columns, but found {len(cells)}{advice}", line)
            else:
                yield line, [*(map(unquote, cells) if sheet.escaped else cells), *padding]

    def missing(self, line: object, cells: Sequence[str]) -> InputError:
        """The error for a row in which a required cell is empty."""
        if filled(cells) == 1 < self.columns.required and self.sheet.separator:
            return self._too_few(line, cells)
        role = next(role for role in self.columns.needed if not cells[self.place(role)])
        return self.sheet.error(f"the {role} is missing", line)

    def error(self, problem: str) -> InputError:
        """An error in the header."""
        return self.sheet.error(problem, self.sheet.sample[self.above - 1][0] if self.above else None)

    def _too_few(self, line: object, cells: Sequence[str]) -> InputError:
        needed, found = self.columns.needed, filled(cells)
        expected = f"{len(needed)} columns ({', '.join(needed)}) in {self.sheet.kind}"
        advice = "" if self.header else _ADVICE.get(found, "")
        return self.sheet.error(f"expected {expected}, but found {found}{advice}", line)
