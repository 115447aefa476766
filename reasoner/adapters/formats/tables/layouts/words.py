"""The cells of a header as words, whatever their letter case and punctuation."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from reasoner.adapters.formats.tables.layouts.dialects import Dialect, dialect_of
from reasoner.adapters.formats.tables.sheets.sheet import Row

ENTITIES = ("entity", "node", "vertex")
IDENTIFYING = ("id", "", "name", "index")
"""The kinds of column that can identify, best first."""
_KINDS = {
    **dict.fromkeys(("id", "identifier", "key", "uri", "iri", "curie"), "id"),
    **dict.fromkeys(("name", "label"), "name"),
    **dict.fromkeys(("type", "types", "category", "categories", "class", "labels"), "type"),
    "index": "index",
}
_DATA_TYPE = re.compile(r":(int|long|short|byte|float|double|boolean|string|char)(\[])?(\{.*})?$", re.I)
_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z\d])(?=[A-Z])")
_WORDLIKE = re.compile(r"[#?_:~]?\s*[^\W\d_](?!.*\d\d)[\w .()-]*")


class Word(NamedTuple):
    """A cell of a header: `SourceNodeID` is the stem `source` and the kind `id`."""

    stem: str
    kind: str = ""
    """`id`, `index`, `name`, `type` or nothing."""

    @classmethod
    def of(cls, cell: str) -> "Word":
        if cell.casefold() == ":label":  # Neo4j's word for a type.
            return cls("", "type")
        parts = [each.casefold() for each in _BOUNDARY.split(_DATA_TYPE.sub("", cell)) if each]
        kind = _KINDS[parts.pop()] if parts and parts[-1] in _KINDS else ""
        if len(parts) > 1 and parts[-1] in ENTITIES:
            parts.pop()
        return cls("".join(parts), kind)


def is_wordlike(cell: str) -> bool:
    """Whether a cell could be the name of a column, as `DB00316` and `/m/01` could not."""
    return bool(_WORDLIKE.fullmatch(cell.strip('"')))


class Header:
    """The names of some columns, and a sample of the rows beneath them. Columns go by their places."""

    def __init__(self, cells: Sequence[str], beneath: Sequence[Row] = ()):
        self.cells, self.beneath = cells, beneath
        self.words = list(map(Word.of, cells))

    @cached_property
    def dialect(self) -> Dialect:
        return dialect_of(self.cells, self.beneath)

    @cached_property
    def fixed(self) -> dict[str, int]:
        """The roles that the dialect gives."""
        return self.dialect.locate(self.cells or self.dialect.implied)

    def find(self, *words: Word) -> list[int]:
        """The columns of each word in turn."""
        return [place for word in words for place, each in enumerate(self.words) if each == word]

    def named(self, *stems: str) -> list[int]:
        """The columns that could identify what each stem stands for, best first."""
        return self.find(*(Word(stem, kind) for stem in stems for kind in IDENTIFYING))

    def of_kind(self, kind: str) -> list[int]:
        return [place for place, word in enumerate(self.words) if word.kind == kind]

    def pairs(self, first: str, second: str) -> list[tuple[int, int]]:
        """The columns of two stems, of one kind if they have any in common."""
        for kind in IDENTIFYING:
            if found := list(product(self.find(Word(first, kind)), self.find(Word(second, kind)))):
                return found
        return list(product(self.named(first)[:1], self.named(second)[:1]))

    def recurs(self) -> bool:
        """Whether the cells are in the rows beneath too, as data would be. In a wide table a few may be."""
        cells = set(filter(None, self.cells))
        return len(cells & {cell for _, row in self.beneath for cell in row}) > len(cells) // 4
