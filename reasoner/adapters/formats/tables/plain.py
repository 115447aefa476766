"""Tables of our own and of benchmarks, whose columns have no other names than those listed."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.columns import Columns
from reasoner.adapters.formats.tables.layouts.kinds import Kind
from reasoner.adapters.formats.tables.sheets.opening import open_sheet


def read_table(path: Path, columns: Columns, reading: Reading) -> Iterator[tuple[int, Sequence[str]]]:
    """Each row of data with a cell for every column, in the order of `columns`. An absent cell is empty."""
    kind = Kind(columns)
    layout = kind.layout(open_sheet(path, reading.options.for_other_tables(), kind))
    pick = itemgetter(*map(layout.place, columns.words))
    for line, cells in layout.rows(reading):
        if not all((row := pick(cells))[: columns.required]):
            raise layout.missing(line, cells)
        yield line, row
