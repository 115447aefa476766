"""Tables of our own and of benchmarks, whose columns have no other names than those listed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.columns import Columns
from reasoner.adapters.formats.tables.layout import find_header, headed
from reasoner.adapters.formats.tables.opening import open_sheet
from reasoner.adapters.formats.tables.sheet import Row


def read_table(path: Path, columns: Columns, reading: Reading) -> Iterator[tuple[int, Sequence[str]]]:
    """Each row of data with a cell for every column, in the order of `columns`. An absent cell is empty."""

    def header_in(sample: Sequence[Row]) -> int | None:
        return find_header(sample, columns, lambda cells, beneath: False)

    options = reading.options.for_other_tables()
    sheet = open_sheet(path, options, columns, lambda sample: header_in(sample) is not None)
    layout = headed(sheet, columns, header_in(sheet.sample), None)
    layout = replace(layout, places=columns.locate(layout.header) if layout.header else columns.in_order)
    if not layout.places.keys() >= set(columns.needed):
        raise sheet.error(f"a header must name {', '.join(columns.needed)}")
    pick = itemgetter(*(layout.places.get(name, -1) for name in columns.words))
    for line, cells in layout.rows(reading):
        if not all((row := pick(cells))[: columns.required]):
            raise layout.missing((line, cells))
        yield line, row
