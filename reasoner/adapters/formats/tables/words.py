"""What the words of a header say that its columns are."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reasoner.adapters.formats.tables.sheet import Row, column

_PLAIN_ENDS = ("head tail", "subject object", "source target")
_MIXABLE_ENDS = (*_PLAIN_ENDS, "from to", "src dst", "src dest", "source destination", "start end")
_ENDS = (
    *_MIXABLE_ENDS,
    *("h t", "s o", "u v", "subj obj", "sub obj", "src tgt", "src trg", "lhs rhs", "origin destination"),
    *(
        "e1 e2",
        "entity1 entity2",
        "node1 node2",
        "entitya entityb",
        "nodea nodeb",
        "participanta participantb",
    ),
)
_RELATIONS = (
    "relation predicate relationship",
    "relation:type relationship:type predicate:type",
    "r p rel rel:type pred edge:type edge:name interaction interaction:type link:type metaedge",
    ":type :name kind edge link property verb",
)
"""Stems, perhaps with a kind. A later group counts only if no earlier one has a column."""
_OTHERS = {
    "confidence": "confidence probability prob score weight",
    "split": "split",
    "document": "document",
    "negated": "negated",
}
_WEIGHTS = ("score", "weight")
_ENTITIES = ("entity", "node", "vertex")
_PEOPLE = {"first": "last", "given": "family"}
_NAMES = ("full", "display", "preferred", "pref", "common", "company")
_KINDS = {
    **dict.fromkeys(("id", "identifier", "key", "uri", "iri", "curie"), "id"),
    **dict.fromkeys(("name", "label"), "name"),
    **dict.fromkeys(("type", "types", "category", "categories", "class", "labels"), "type"),
    "index": "index",
}
_IDENTIFYING = ("id", "", "name", "index")
"""The kinds of column that can identify, best first."""
_DATA_TYPE = re.compile(r":(int|long|short|byte|float|double|boolean|string|char)(\[])?(\{.*})?$", re.I)
_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z\d])(?=[A-Z])")


class Word(NamedTuple):
    """A cell of a header: `SourceNodeID` is the stem `source` and the kind `id`."""

    stem: str
    kind: str
    """`id`, `index`, `name`, `type` or nothing."""

    @classmethod
    def of(cls, cell: str) -> "Word":
        parts = [each.casefold() for each in _BOUNDARY.split(_DATA_TYPE.sub("", cell)) if each]
        kind = _KINDS[parts.pop()] if parts and parts[-1] in _KINDS else ""
        if len(parts) > 1 and parts[-1] in _ENTITIES:
            parts.pop()
        return cls("".join(parts), kind)


def is_header_word(cell: str) -> bool:
    """Whether a cell is seldom anything but the name of a column."""
    word = Word.of(cell)
    known = " ".join((*_ENDS, *_RELATIONS, *_OTHERS.values(), *_ENTITIES)).split()
    return bool(word.kind) or (len(word.stem) > 2 and word.stem in known)


class Header:
    """The names of some columns, and a sample of the rows beneath them. Columns go by their places."""

    def __init__(self, cells: Sequence[str], beneath: Sequence[Row]):
        self.cells, self.beneath = cells, beneath
        self.words = list(map(Word.of, cells))

    def ends(self, plain: bool = False) -> list[tuple[int, int]]:
        """Each pair of columns that could be the head and the tail. Ids identify, if both have one."""
        pairs = [each.split() for each in (_PLAIN_ENDS if plain else _ENDS)]
        mixable = [each.split() for each in (_PLAIN_ENDS if plain else _MIXABLE_ENDS)]
        mixed = [(head, tail) for head, _ in mixable for _, tail in mixable]
        for stems in (pairs, mixed):
            if found := list(dict.fromkeys(each for head, tail in stems for each in self._pairs(head, tail))):
                return found
        return []

    def relations(self, taken: Iterable[int] = ()) -> list[int]:
        """Each column that could be the relation."""
        groups = [[self._written(each) for each in group.split()] for group in _RELATIONS]
        others = {place for group in groups for places in group for place in places} - set(taken)
        able = {place for place in others if self._could_relate(place, others)}
        for group in groups:
            found = []
            for places in group:
                alike = [place for place in places if place in able]
                found += [place for place in alike if self.words[place] == self.words[alike[0]]]
            if found:
                return found
        return []

    def details(self, places: dict[str, int]) -> dict[str, int]:
        """The columns that say more about the facts, and about the heads, relations and tails."""
        found = {
            role: [p for stem in stems.split() for p in self._named(stem)] for role, stems in _OTHERS.items()
        }
        for role, other in (("head", "tail"), ("tail", "head"), ("relation", "relation")):
            if role in places and other in places:
                for detail, kinds in ((f"{role} label", ("name", "")), (f"{role} type", ("type",))):
                    found[detail] = self._beside(places[role], places[other], kinds)
        found.pop("relation type", None)
        return {role: each[0] for role, each in found.items() if each}

    def is_weight(self, place: int) -> bool:
        """Whether a column is a confidence only if its numbers are all from 0 to 1."""
        return self.words[place].stem in _WEIGHTS

    def identifier(self, *stems: str) -> int | None:
        """The column of a table of entities that identifies them. The stem "" stands for `id`."""
        found = (
            place for stem in stems for place in (self._named(stem) if stem else self._all(Word("", "id")))
        )
        return next(found, None)

    def first_of_kind(self, kind: str) -> int | None:
        return next((place for place, word in enumerate(self.words) if word.kind == kind), None)

    def label(self, identifier: int, of: str = "", prefer: str = "name") -> dict[str, int]:
        """The column, or a person's two, with the names of entities of some type."""
        own = [stem for stem in (self.words[identifier].stem, Word.of(of).stem) if stem]
        bare = sorted(
            self._all(Word("", "name")), key=lambda place: prefer not in self.cells[place].casefold()
        )
        found = [*bare, *(p for stem in (*own, *_ENTITIES, *_NAMES) for p in self._all(Word(stem, "name")))]
        if self.words[identifier].kind == "id":
            found += [place for stem in own for place in self._all(Word(stem, ""))]
        if found := [place for place in found if place != identifier]:
            return {"label": found[0]}
        for first, last in _PEOPLE.items():
            for pair in self._pairs(first, last):
                return dict(zip(("label", "last name"), pair, strict=True))
        titles = [place for place in self._all(Word("title", "")) if place != identifier]
        return {"label": titles[0]} if titles else {}

    def types(self, identifier: int | None) -> int | None:
        stems = ("", *_ENTITIES, *([] if identifier is None else [self.words[identifier].stem]))
        found = [
            *(place for stem in stems for place in self._all(Word(stem, "type"))),
            *self._all(Word("kind", "")),
        ]
        return next(iter(found), None)

    def _all(self, word: Word) -> list[int]:
        return [place for place, each in enumerate(self.words) if each == word and self.cells[place]]

    def _named(self, stem: str) -> list[int]:
        return [place for kind in _IDENTIFYING for place in self._all(Word(stem, kind))]

    def _written(self, entry: str) -> list[int]:
        stem, colon, kind = entry.partition(":")
        if colon:  # A column called `name` is an edge's own name more often than its relation.
            return [p for p in self._all(Word(stem, kind)) if self.cells[p].casefold() != "name"]
        return [p for p in self._named(stem) if stem not in ("edge", "link") or not self.words[p].kind]

    def _pairs(self, head: str, tail: str) -> list[tuple[int, int]]:
        for kind in _IDENTIFYING:
            if found := [(h, t) for h in self._all(Word(head, kind)) for t in self._all(Word(tail, kind))]:
                return found
        return [(h, t) for h in self._named(head)[:1] for t in self._named(tail)[:1]]

    def _could_relate(self, place: int, others: set[int]) -> bool:
        """An empty column, a column of fractions and the rows' own ids are no relations."""
        cells = column(self.beneath, place)
        if self.beneath and all(re.fullmatch(r"-?\d*[.,]\d+(e-?\d+)?", cell) for cell in cells):
            return len(others) == 1 and self.words[place].stem in _RELATIONS[0].split()
        if self.words[place].kind != "id" or len(set(cells)) < len(cells):
            return True
        return all(len(set(rival)) == len(rival) for rival in (column(self.beneath, each) for each in others))

    def _beside(self, place: int, other: int, kinds: Sequence[str]) -> list[int]:
        """A lone `source_name`, or a lone `source` beside `source_id`, tells where the row came from."""
        own, its = self.words[place], self.words[other]
        return [
            found
            for kind in kinds
            if own.stem and (kind or own.kind == "id") and (kind != "name" or own.kind in ("id", "index", ""))
            if (kind and own.stem != "source") or self._all(Word(its.stem, kind))
            for found in self._all(Word(own.stem, kind))
            if found != place
        ]
