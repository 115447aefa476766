"""Tables with a row for each entity: node tables, and the tables of labels and of types."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reasoner.adapters.formats.reading import Labels, Reading
from reasoner.adapters.formats.tables.columns import LABELS, TYPES, Columns
from reasoner.adapters.formats.tables.dialects import declared_type, dialect_of, id_space, list_separator
from reasoner.adapters.formats.tables.layout import Layout, find_header, headed
from reasoner.adapters.formats.tables.opening import open_sheet
from reasoner.adapters.formats.tables.sheet import Row, filled
from reasoner.adapters.formats.tables.suspicions import is_wordlike, suspect_header_of_types
from reasoner.adapters.formats.tables.words import Header
from reasoner.adapters.formats.tables.writer import write_table

_NODES = Columns({"id": ""}, required=1, positional=1)
Locate = Callable[[Header], dict[str, int]]


def read_labels(path: Path, reading: Reading) -> None:
    """Labels wait until all inputs are read, for only then is it known what they name."""
    with reading.accounting(str(path), "labels"):
        layout = _layout(path, LABELS, _labels, reading)
        at = layout.places["id"]
        stem = Header(layout.header, ()).words[at].stem if layout.header else ""
        table = Labels(path, {"entity": "entity", "node": "entity", "relation": "relation"}.get(stem))
        prefix = _prefix(key_type(layout, at, "node_type", reading))
        for cells in _filled(layout, "empty labels", reading):
            table.labels[prefix + cells[at]] = _label(layout, cells)
        reading.label_tables.append(table)


def read_types(path: Path, reading: Reading) -> None:
    with reading.accounting(str(path), "types"):
        layout = _layout(path, TYPES, _types, reading)
        if not layout.header and reading.options.header is None:
            suspect_header_of_types(layout, reading.builder)
        at, typed = layout.places["entity"], layout.places["type"]
        prefix = _prefix(key_type(layout, at, "node_type", reading))
        add_types = type_adder(layout, typed, reading)
        for cells in _filled(layout, "empty types", reading):
            add_types(prefix + cells[at], cells[typed])


def read_nodes(path: Path, reading: Reading) -> None:
    """A table of `--properties`, which has a header."""

    def has_header(sample: Sequence[Row]) -> bool:
        return _header_in(sample, LABELS, lambda header: _nodes(header, None)) is not None

    with reading.accounting(str(path), "entities"):
        reading.heeded |= {"separator", "sheet"}
        sheet = open_sheet(path, reading.options, replace(LABELS, positional=1000), has_header)
        at = _header_in(sheet.sample, LABELS, lambda header: _nodes(header, None))
        layout = headed(sheet, _NODES, at, True)
        if not layout.header:
            raise sheet.error("a table of entities needs a header")
        header = Header(layout.header, layout.beneath)
        first = next(place for place, cell in enumerate(layout.header) if cell)
        places = _nodes(header, first, reading.options.node_type)
        layout = replace(layout, places=places, dialect=dialect_of(header.cells, header.beneath)[0])
        layout.tell(reading)
        for row in state_entities(layout, layout.rows(reading), reading):
            raise layout.missing(row)


def write_labels(path: Path, cells: Mapping[str, Sequence[str]]) -> None:
    write_table(path, LABELS, cells, lambda sample: _header_in(sample, LABELS, _labels) is not None)


def write_types(path: Path, cells: Mapping[str, Sequence[str]]) -> None:
    write_table(path, TYPES, cells, lambda sample: _header_in(sample, TYPES, _types) is not None)


def state_entities(layout: Layout, rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    """State each row that has an `id`, and pass on the others."""
    builder, at, typed = reading.builder, layout.places["id"], layout.places.get("type", -1)
    kind = key_type(layout, at, "node_type", reading)
    kinds, prefix = [each for each in (kind, declared_type(layout.header[at])) if each], _prefix(kind)
    add_types, head = type_adder(layout, typed, reading), layout.places.get("head", -1)
    for line, cells in rows:
        if not cells[at] or cells[head]:
            yield line, cells
            continue
        builder.add_entity(entity := prefix + cells[at], _label(layout, cells) or None)
        for each in kinds:
            builder.add_type(entity, each)
        add_types(entity, cells[typed])


def key_type(layout: Layout, place: int, option: str, reading: Reading) -> str | None:
    """The type whose keys a column holds: as an option says, or as neo4j-admin's id spaces do."""
    reading.heeded.add(option)
    return getattr(reading.options, option) or (id_space(layout.header[place]) if layout.header else None)


def type_adder(layout: Layout, place: int, reading: Reading) -> Callable[[str, str], None]:
    """A function that gives an entity the types in a cell of one column."""
    split = list_separator(layout.header[place] if layout.header else "").split

    def add_types(entity: str, cell: str) -> None:
        parts = split(cell)
        for each in filter(None, parts if len(parts) == 1 else map(str.strip, parts)):
            reading.builder.add_type(entity, each)

    return add_types


def _layout(path: Path, columns: Columns, locate: Locate, reading: Reading) -> Layout:
    options = reading.options if reading.is_alone else reading.options.for_other_tables()
    reading.heeded |= {"separator", "header", "sheet"} if reading.is_alone else set()
    sheet = open_sheet(path, options, columns, lambda sample: _header_in(sample, columns, locate) is not None)
    layout = headed(sheet, columns, _header_in(sheet.sample, columns, locate), options.header)
    places = locate(Header(layout.header, layout.beneath))
    if not places and filled(layout.header) > columns.positional:
        raise sheet.error(f"the columns must name {' and '.join(columns.needed)}")
    layout = replace(layout, places=places or columns.in_order)
    layout.tell(reading)
    return layout


def _header_in(sample: Sequence[Row], columns: Columns, locate: Locate) -> int | None:
    return find_header(sample, columns, lambda cells, beneath: bool(locate(Header(cells, beneath))))


def _filled(layout: Layout, blank: str, reading: Reading) -> Iterator[list[str]]:
    """The rows that have both cells. Those with the first alone are counted as `blank`."""
    first, second = (layout.places[role] for role in layout.columns.needed)
    for line, cells in layout.rows(reading):
        if cells[first] and cells[second]:
            yield cells
        elif cells[first] and (layout.header or not layout.sheet.separator or len(cells) > layout.width + 2):
            reading.skipped[blank] += 1
        else:
            raise layout.missing((line, cells))


def _labels(header: Header) -> dict[str, int]:
    fixed = dialect_of(header.cells, header.beneath)[1]
    at = _first(fixed.get("id"), header.identifier("", "node", "entity", "relation", "qid", "code"))
    if (at := _first(at, header.first_of_kind("id"))) is None:
        return {}
    label = header.label(at, id_space(header.cells[at]) or "", prefer="label")
    return {"id": at, **label} if label.get("label", fixed.get("type")) != fixed.get("type") else {}


def _types(header: Header) -> dict[str, int]:
    fixed = dialect_of(header.cells, header.beneath)[1]
    at = _first(fixed.get("id"), header.identifier("entity", "", "node"))
    typed = _first(fixed.get("type"), header.types(at), TYPES.locate(header.cells).get("type"))
    others = [place for place, cell in enumerate(header.cells) if place != typed and is_wordlike(cell)]
    only = others[0] if len(others) == 1 and filled(header.cells) == 2 else None
    at = _first(at, header.first_of_kind("id"), header.first_of_kind("name"), only)
    return {} if at is None or typed in (None, at) else {"entity": at, "type": typed or 0}


def _nodes(header: Header, otherwise: int | None, of: str | None = None) -> dict[str, int]:
    fixed = dialect_of(header.cells, header.beneath)[1]
    if (at := _first(fixed.get("id"), header.identifier(""), otherwise)) is None:
        return {}
    label = header.label(at, of or id_space(header.cells[at]) or "")
    places = {"id": at} | {role: place for role, place in label.items() if place != fixed.get("type")}
    return places | {role: fixed[role] for role in ("label", "type") if role in fixed}


def _label(layout: Layout, cells: Sequence[str]) -> str:
    parts = (cells[layout.places.get(role, -1)] for role in ("label", "last name"))
    return " ".join(filter(None, parts))


def _prefix(kind: str | None) -> str:
    return f"{kind}:" if kind else ""


def _first(*places: int | None) -> int | None:
    return next((place for place in places if place is not None), None)
