"""The words by which a header may call the parts of a fact."""

import re
from collections.abc import Collection, Mapping
from itertools import product

from reasoner.adapters.formats.tables.layouts.words import ENTITIES, Header, Word
from reasoner.adapters.formats.tables.sheets.sheet import column

_ENDS = """
    head/tail subject/object source/target
    from/to src/dst src/dest source/destination start/end
    h/t s/o u/v subj/obj sub/obj src/tgt src/trg lhs/rhs origin/destination
    e1/e2 entity1/entity2 node1/node2 entitya/entityb nodea/nodeb participanta/participantb
"""
_PLAIN, _MIXABLE, _PAIRED, _NUMBERED = (
    [tuple(pair.split("/")) for pair in line.split()] for line in _ENDS.strip().splitlines()
)
_RELATIONS = (
    "relation predicate relationship",
    "relation:type relationship:type predicate:type",
    "r p rel rel:type pred etype edge:type edge:name link:type interaction interaction:type metaedge",
    ":type :name kind edge: link: property verb",
)
"""Stems, perhaps with their one kind. A later line counts only if no earlier one has a column."""
_DETAILS = {
    "confidence": "confidence probability prob score weight",
    "split": "split",
    "document": "document",
    "negated": "negated",
}
_WEIGHTS = ("score", "weight")
_NOUNS = "action activity association attribute connection effect role value person user item"
_KNOWN = set(re.findall(r"\w{3,}", " ".join((_ENDS, *_RELATIONS, *_DETAILS.values(), *ENTITIES, _NOUNS))))
_FRACTION = re.compile(r"-?\d*[.,]\d+(e-?\d+)?")


def is_header_word(cell: str) -> bool:
    """Whether a cell is seldom anything but the name of a column."""
    word = Word.of(cell)
    return bool(word.kind) or word.stem in _KNOWN


def is_weight(cell: str) -> bool:
    """Whether a column of this name is a confidence only if its numbers are all from 0 to 1."""
    return Word.of(cell).stem in _WEIGHTS


def ends(header: Header, only_plain: bool = False) -> list[tuple[int, int]]:
    """Each pair of columns that could be the head and the tail. Words that go together come first."""
    mixable = _PLAIN if only_plain else _PLAIN + _MIXABLE
    together = _PLAIN if only_plain else mixable + _PAIRED + _NUMBERED
    present = {word.stem for word in header.words}
    for stems in (together, product(*zip(*mixable, strict=True))):
        if found := [pair for each in stems if present.issuperset(each) for pair in header.pairs(*each)]:
            return list(dict.fromkeys(found))
    return []


def is_end(stem: str) -> bool:
    """Whether a stem says only which end of a fact a column is about, as `source` and PrimeKG's `x` do."""
    return stem in ("x", "y") or any(stem in pair for pair in _PLAIN + _MIXABLE + _PAIRED + _NUMBERED)


def relations(header: Header, taken: Collection[int] = ()) -> list[int]:
    """Each column that could be the relation. Of `relation_id` and `relation_name`, only the first could."""
    lines = [[_columns(header, entry) for entry in line.split()] for line in _RELATIONS]
    rivals = {place for line in lines for places in line for place in places if place not in taken}
    able = {place for place in rivals if _could_relate(header, place, rivals)}
    for line in lines:
        best = [header.words[next(filter(able.__contains__, each))] for each in line if able & set(each)]
        if best:
            return [place for place in header.find(*best) if place in able]
    return []


def details(header: Header, places: Mapping[str, int]) -> dict[str, int]:
    """The columns that say more of the facts, and of their heads, relations and tails."""
    found = {role: header.named(*stems.split()) for role, stems in _DETAILS.items()}
    if "id" in places:  # The columns before the facts' own are those of the entities.
        found = {role: [each for each in found[role] if each > places["head"]] for role in found}
    for role, other in (("head", "tail"), ("tail", "head"), ("relation", "relation")):
        if role in places:
            own, its = header.words[places[role]], header.words[places[other]]
            kinds = {"id": ("name", ""), "name": ()}.get(own.kind, ("name",))
            found[f"{role} label"] = _beside(header, own, its, *kinds)
            found[f"{role} type"] = _beside(header, own, its, "type") if role != "relation" else []
    return {role: each[0] for role, each in found.items() if each}


def _columns(header: Header, entry: str) -> list[int]:
    stem, colon, kind = entry.partition(":")
    found = header.find(Word(stem, kind)) if colon else header.named(stem)
    # `label` is often the relation, and `name` is more often the edge's own.
    return [place for place in found if header.cells[place].casefold() != "name"]


def _could_relate(header: Header, place: int, rivals: Collection[int]) -> bool:
    """An empty column, a column of fractions and a column of the rows' own ids are no relations."""

    def repeats(at: int) -> bool:
        return len(set(cells := column(header.beneath, at))) < len(cells)

    if header.beneath and all(map(_FRACTION.fullmatch, column(header.beneath, place))):
        return len(rivals) == 1 and header.words[place].stem in _RELATIONS[0].split()
    return header.words[place].kind != "id" or repeats(place) or not any(map(repeats, rivals))


def _beside(header: Header, own: Word, other: Word, *kinds: str) -> list[int]:
    """The columns of the same stem. A lone `source_name`, or `source` by `source_id`, is a provenance."""
    paired = [
        each for each in kinds if (each and own.stem != "source") or header.find(Word(other.stem, each))
    ]
    return header.find(*(Word(own.stem, each) for each in paired)) if own.stem else []
