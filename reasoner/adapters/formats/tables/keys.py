"""A column of entities, with the columns that give their labels and types."""

from collections.abc import Sequence

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.dialects import declared_type, id_space, list_separator
from reasoner.adapters.formats.tables.layouts.layout import Layout


class Keys:
    """Where a column holds the keys of a type, by an option or an id space, an entity is `Type:key`."""

    def __init__(self, layout: Layout, role: str, reading: Reading):
        option, own = (f"{role}_type", f"{role} ") if role in ("head", "tail") else ("node_type", "")
        reading.heeded.add(option)
        self.place, self._builder = layout.place(role), reading.builder
        self._space: str | None = getattr(reading.options, option) or id_space(layout.heading(role))
        self._common = list(filter(None, [self._space, declared_type(layout.heading(role))]))
        self._labels = [
            layout.places[own + each] for each in ("label", "last name") if own + each in layout.places
        ]
        self._typed, self._separator = (
            layout.place(f"{own}type"),
            list_separator(layout.heading(f"{own}type")),
        )
        self.say_more = bool(self._common or self._labels or f"{own}type" in layout.places)
        """Whether a row says more of its entity than a fact does."""

    def entity(self, cells: Sequence[str]) -> str:
        return f"{self._space}:{cells[self.place]}" if self._space else cells[self.place]

    def label(self, cells: Sequence[str]) -> str:
        return " ".join(cells[at] for at in self._labels if cells[at])

    def state(self, cells: Sequence[str]) -> str:
        """State the entity of a row with its label and its types, and give its identifier."""
        self._builder.add_entity(entity := self.entity(cells), self.label(cells) or None)
        cell = cells[self._typed]
        own = map(str.strip, self._separator.split(cell)) if self._separator else [cell]
        for each in filter(None, (*self._common, *own)):
            self._builder.add_type(entity, each)
        return entity
