"""The columns of each kind of table, and the header words that are never taken for data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Columns:
    """The columns of one kind of table."""

    words: Mapping[str, str]
    """Each column in order, with the other words by which a header may call it."""
    required: int
    """How many of the first columns every table has."""
    positional: int
    """How many columns a table without a header may have."""
    spaced: bool = False
    """Whether spaces may separate them where there is no header. They would cut a list of names in two."""

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """Where a row names each column that it names."""
        cells = [re.sub(r"[\s_-](id|name|entity)$", "", cell.strip('"').casefold()) for cell in header]
        found = {
            name: [cells.index(word) for word in (name, *others.split()) if word in cells]
            for name, others in self.words.items()
        }
        return {name: places[0] for name, places in found.items() if places}

    def named_by(self, row: Sequence[str]) -> int:
        """How many of the required columns a row names."""
        return len(self.locate(row).keys() & self.needed)

    @property
    def needed(self) -> list[str]:
        return list(self.words)[: self.required]

    @property
    def in_order(self) -> dict[str, int]:
        """Where a table without a header has each column."""
        return {name: place for place, name in enumerate(self.words) if place < self.positional}


FACTS = Columns(
    {
        "head": "subject source",
        "relation": "predicate relationship relation_type",
        "tail": "object target",
        "confidence": "",
        "split": "",
        "document": "",
    },
    required=3,
    positional=4,
    spaced=True,
)
EDGES = Columns(
    {"head": FACTS.words["head"], "tail": FACTS.words["tail"], "confidence": ""},
    required=2,
    positional=3,
    spaced=True,
)
"""Facts whose relation is given apart."""
LABELS = Columns({"id": "identifier node entity relation", "label": "name"}, required=2, positional=2)
TYPES = Columns(
    {"entity": "id identifier node", "type": "entity_type class category"}, required=2, positional=2
)
NODES = Columns({"id": ""}, required=1, positional=1)
