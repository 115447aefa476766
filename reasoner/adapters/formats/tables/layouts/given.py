"""The columns that the user names with `--columns`."""

from collections.abc import Mapping, Sequence

from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.sheets.sheet import Row


def words(columns: Mapping[str, str]) -> set[str]:
    return {each.casefold() for each in columns.values() if each and not each.isdecimal()}


def positions(columns: Mapping[str, str]) -> list[int]:
    return [int(each) for each in columns.values() if each.isdecimal()]


def header_in(sample: Sequence[Row], columns: Mapping[str, str]) -> int | None:
    """The first row with the most of the words."""
    found = [len(words(columns).intersection(_folded(cells))) for _, cells in sample]
    return found.index(max(found)) if any(found) else None


def locate(layout: Layout, columns: Mapping[str, str]) -> dict[str, int]:
    top = layout.header or max((cells for _, cells in layout.sheet.sample), key=len, default=())
    places = {role: _place(layout, top, column) for role, column in columns.items() if column and top}
    if len(set(places.values())) < len(places):
        raise layout.sheet.error("--columns gives one column two roles")
    return places


def _place(layout: Layout, top: Sequence[str], column: str) -> int:
    if column.isdecimal() and 0 < int(column) <= len(top):
        return int(column) - 1
    for names, name in ((layout.header, column), (_folded(layout.header), column.casefold())):
        if names.count(name) == 1:
            return names.index(name)
    there = ", ".join(f"{place} ({cell})" for place, cell in enumerate(top, 1))
    raise layout.sheet.error(f"--columns names {column!r}, which is not one column of {there}")


def _folded(cells: Sequence[str]) -> list[str]:
    return [cell.strip('"').casefold() for cell in cells]
