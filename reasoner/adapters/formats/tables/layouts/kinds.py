"""A kind of table, and how its header is told from titles and from data."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from reasoner.adapters.formats.tables.layouts import entity_words, fact_words
from reasoner.adapters.formats.tables.layouts.columns import LABELS, TYPES, Columns
from reasoner.adapters.formats.tables.layouts.headings import is_exported
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.layouts.words import Header
from reasoner.adapters.formats.tables.sheets.sheet import Row, Sheet, filled


@dataclass(frozen=True)
class Kind:
    columns: Columns
    locate: Callable[[Header], dict[str, int]] | None = None
    """Finds the columns in a header by more words than those of `columns`."""
    needs_header: bool = field(default=False, kw_only=True)

    @property
    def widths(self) -> range:
        return range(self.columns.required, self.columns.positional + 1)

    @property
    def spaced(self) -> bool:
        return self.columns.spaced

    def knows(self, sample: Sequence[Row]) -> bool:
        return self.header_in(sample) is not None

    def header_in(self, sample: Sequence[Row]) -> int | None:
        """Which row of a sample is the header.

        The words of `columns` make one wherever they stand. Others, such as `h,r,t` or `x,type,id`, could
        be data. They make a header above all the data, and elsewhere only if they can be nothing else.
        """
        if sample and is_exported(sample[0][1]):
            return 0
        named = [self.columns.named_by(cells) for _, cells in sample]
        sure = named.index(self.columns.required) if self.columns.required in named else None
        first = next((at for at, (_, cells) in enumerate(sample) if self._is_data(cells)), len(sample))
        if sure is not None and sure <= first:
            return sure
        for at, (_, cells) in enumerate(sample[:sure]):
            if at <= first and named[at] > 1:
                return at
            if at and filled(cells) == 1:  # A title, or any row that was split by the wrong separator.
                continue
            others = [row for row in sample[min(at, first) :] if row[1] != cells]
            header = Header(cells, others)
            is_likely = at <= first and (others or all(map(fact_words.is_header_word, filter(None, cells))))
            if (is_likely or _is_unmistakable(header)) and self.recognises(header):
                return at
        return sure

    def recognises(self, header: Header) -> bool:
        return bool(self.locate and self.locate(header)) and not header.recurs()

    def layout(self, sheet: Sheet, has_header: bool | None = None) -> Layout:
        layout = self.headed(sheet, has_header)
        header = Header(layout.header, layout.beneath)
        places = (self.locate and self.locate(header)) or self.columns.locate(layout.header)
        if not places.keys() >= set(self.columns.needed):
            if layout.header and (not has_header or filled(layout.header) > self.columns.positional):
                raise layout.error(f"the columns must name {', '.join(self.columns.needed)}")
            places = self.columns.in_order
        return replace(layout, places=places, dialect=header.dialect)

    def headed(self, sheet: Sheet, has_header: bool | None) -> Layout:
        """A layout with no roles yet. `has_header` is what the user says, if anything."""
        if sheet.names:
            return Layout(sheet, self.columns, sheet.names)
        at = None if has_header is False else self.header_in(sheet.sample)
        if at is None and has_header and sheet.sample:
            at = _first_full_row(sheet.sample)
        if at is None:
            return Layout(sheet, self.columns)
        line, header = sheet.sample[at]
        for title, cells in sheet.sample[:at]:
            if self._is_data(cells) and not has_header and sheet.separator != " ":  # Any title has spaces.
                problem = f"this looks like data, but line {line} looks like the header"
                raise sheet.error(f"{problem}; put a header row first, or use --header or --no-header", title)
        return Layout(sheet, self.columns, header, above=at + 1)

    def _is_data(self, cells: Sequence[str]) -> bool:
        return filled(cells) >= self.columns.required and not cells[0].startswith("#")


LABEL_TABLE = Kind(LABELS, entity_words.of_labels)
TYPE_TABLE = Kind(TYPES, entity_words.of_types)


def _is_unmistakable(header: Header) -> bool:
    if not any(map(fact_words.is_header_word, header.cells)):
        return False
    ends = fact_words.ends(header)
    return bool(header.fixed or (ends and ends != [(0, 2)] and fact_words.relations(header)))


def _first_full_row(sample: Sequence[Row]) -> int:
    widths = [max(place for place, cell in enumerate(cells) if cell) for _, cells in sample]
    _, usual = max((rows, width) for width, rows in Counter(widths).items())
    return next(at for at, width in enumerate(widths) if width >= usual)
