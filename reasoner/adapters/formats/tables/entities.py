"""The tables that come beside the facts: of labels, of types and of properties."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.reading import Labels, Reading
from reasoner.adapters.formats.tables.facts import state_rows
from reasoner.adapters.formats.tables.keys import Keys
from reasoner.adapters.formats.tables.layouts import entity_words
from reasoner.adapters.formats.tables.layouts.columns import LABELS, NODES
from reasoner.adapters.formats.tables.layouts.kinds import LABEL_TABLE, TYPE_TABLE, Kind
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.layouts.words import Header, Word
from reasoner.adapters.formats.tables.sheets.blocks import Bulk
from reasoner.adapters.formats.tables.sheets.opening import open_sheet
from reasoner.adapters.formats.tables.sheets.sheet import Sheet
from reasoner.adapters.formats.tables.suspicions import suspect_types
from reasoner.streams import LINE_LIMIT

_OWNERS = {"entity": "entity", "node": "entity", "relation": "relation"}
"""What a table of labels names, by the stem over its identifiers."""
PROPERTY_TABLE = Kind(replace(LABELS, positional=LINE_LIMIT), entity_words.of_keyed, needs_header=True)


def read_labels(path: Path, reading: Reading, options: ReadOptions) -> None:
    """Labels wait until all inputs are read, for only then is it known what they name."""
    with reading.accounting(str(path), "labels"):
        layout = LABEL_TABLE.layout(open_sheet(path, options, LABEL_TABLE), options.header)
        keys, owner = Keys(layout, "id", reading), _OWNERS.get(Word.of(layout.heading("id")).stem)
        labels = {keys.entity(cells): keys.label(cells) for cells in _rows(layout, "empty labels", reading)}
        reading.label_tables.append(Labels(path, owner, labels))


def read_types(path: Path, reading: Reading, options: ReadOptions) -> None:
    with reading.accounting(str(path), "types"):
        layout = TYPE_TABLE.layout(open_sheet(path, options, TYPE_TABLE), options.header)
        if not layout.header and options.header is None:
            suspect_types(layout, reading.builder)
        keys = Keys(layout, "entity", reading)
        for cells in _rows(layout, "empty types", reading, keys.types_in_bulk()):
            keys.state(cells)


def read_properties(path: Path, reading: Reading) -> None:
    with reading.accounting(str(path), "entities"):
        state_properties(open_sheet(path, reading.options, PROPERTY_TABLE), reading)


def state_properties(sheet: Sheet, reading: Reading) -> None:
    """The entities of a node table, with their labels, types and properties."""
    layout = PROPERTY_TABLE.headed(sheet, has_header=True)
    header = Header(layout.header, layout.beneath)
    places = entity_words.of_properties(header, reading.options.node_type)
    if not places or reading.options.header is False:
        raise layout.error("a table of properties needs a header")
    state_rows(replace(layout, columns=NODES, places=places, dialect=header.dialect), reading)


def _rows(layout: Layout, blank: str, reading: Reading, bulk: Bulk | None = None) -> Iterator[list[str]]:
    """The rows that have both cells. Those with the first alone are counted as `blank`."""
    layout.tell(reading)
    first, second = map(layout.place, layout.columns.needed)
    for line, cells in layout.rows(reading, bulk):
        if not cells[first]:
            raise layout.missing(line, cells)
        if cells[second]:
            yield cells
        else:
            reading.skipped[blank] += 1
