"""Which columns of a table are properties, of its entities or of its facts, and what they are called."""

import re
from collections.abc import Collection

from reasoner.adapters.formats.tables.layouts.fact_words import is_end
from reasoner.adapters.formats.tables.layouts.headings import Heading
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.layouts.words import Word
from reasoner.adapters.formats.tables.sheets.sheet import column
from reasoner.graph.properties import Kind

Headings = dict[int, Heading]
"""By the place of each column."""

_LABELS = ("label", "last name")
_UNNAMED = re.compile(r"(Unnamed: \d+)?")
"""The latter is what pandas calls a column with no heading."""


def of_entities(layout: Layout) -> Headings:
    """The key and the label are properties too. A label is text, even if every film is called 1917."""
    key = Heading.of_key(_cell(layout, layout.places["id"]))
    labels = [layout.places[role] for role in _LABELS if role in layout.places]
    headings = {layout.places["id"]: key} if key.name else {}
    headings |= {at: _as_label(Heading.of(_cell(layout, at))) for at in labels}
    return dict(sorted((headings | spare(layout)).items()))


def of_facts(layout: Layout) -> Headings:
    """In a table of both entities and facts, what labels the first is nothing special to the second."""
    return spare(layout, _LABELS)


def of_end(layout: Layout, end: str) -> Headings:
    """The label of a head or a tail: `name` for the column `head_name`, and `ProductName` as it is."""
    if (at := layout.places.get(f"{end} label")) is None:
        return {}
    heading = Heading.of(_cell(layout, at))
    if is_end(Word.of(heading.name).stem) and (kind := re.search("(name|label)$", heading.name, re.I)):
        heading = Heading(kind[0].lower())
    return {at: _as_label(heading)}


def spare(layout: Layout, also: Collection[str] = ()) -> Headings:
    """The columns with no role, and those with some roles `also`."""
    taken = {at for role, at in layout.places.items() if role not in also}
    places = () if layout.dialect.implied else range(len(layout.header))
    return {at: _heading(layout, at) for at in places if at not in taken and not _is_ignored(layout, at)}


def _heading(layout: Layout, at: int) -> Heading:
    cell = _cell(layout, at)
    if re.fullmatch(layout.dialect.lists, cell, re.I) and cell:
        return Heading(cell, Kind.TEXT, is_list=True, delimiter="|")
    return Heading.of(cell or f"column_{at + 1}")


def _is_ignored(layout: Layout, at: int) -> bool:
    """By the dialect, or as the numbers that pandas and R put in front of the rows."""
    cell = _cell(layout, at)
    if at == 0 and _UNNAMED.fullmatch(cell):
        return all(map(str.isdecimal, column(layout.beneath, at)))
    return bool(re.fullmatch(f".*:ignore|{layout.dialect.ignores}", cell, re.I) and cell)


def _cell(layout: Layout, at: int) -> str:
    return layout.header[at].strip('"')


def _as_label(heading: Heading) -> Heading:
    return heading if heading.kind else heading._replace(kind=Kind.TEXT)
