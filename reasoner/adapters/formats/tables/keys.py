"""A column of entities, with the columns that give their labels and types."""

from collections.abc import Sequence

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.dialects import declared_type, id_space, list_separator
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.sheets.blocks import Bulk


class Keys:
    """Where a column holds the keys of a type, by an option or an id space, an entity is `Type:key`."""

    def __init__(self, layout: Layout, role: str, reading: Reading):
        option, own = (f"{role}_type", f"{role} ") if role in ("head", "tail") else ("node_type", "")
        label, last_name, types = (own + each for each in ("label", "last name", "type"))
        reading.heeded.add(option)
        self.place, self._reading = layout.place(role), reading
        self._space: str | None = getattr(reading.options, option) or id_space(layout.heading(role))
        self._common = list(filter(None, [self._space, declared_type(layout.heading(role))]))
        self._labels = [layout.places[each] for each in (label, last_name) if each in layout.places]
        self._typed, self._separator = layout.place(types), list_separator(layout.heading(types))
        self.say_more = bool(self._common or self._labels or types in layout.places)
        """Whether a row says more of its entity than a fact does."""

    def entity(self, cells: Sequence[str]) -> str:
        return f"{self._space}:{cells[self.place]}" if self._space else cells[self.place]

    def label(self, cells: Sequence[str]) -> str:
        return " ".join(cells[at] for at in self._labels if cells[at])

    def state(self, cells: Sequence[str]) -> str:
        """State the entity of a row with its label and its types, and give its identifier."""
        self._reading.add_entity(entity := self.entity(cells), self.label(cells))
        cell = cells[self._typed]
        own = map(str.strip, self._separator.split(cell)) if self._separator else [cell]
        for each in filter(None, (*self._common, *own)):
            self._reading.builder.add_type(entity, each)
        return entity

    def types_in_bulk(self) -> Bulk | None:
        """`state` for blocks, if a row says only that its entity has one type."""
        if self._common or self._labels or self._separator:
            return None
        return Bulk(
            lambda block: block.is_full(self.place) and block.is_full(self._typed),
            lambda block: self._reading.builder.add_types(block.coded(self.place), block.coded(self._typed)),
        )
