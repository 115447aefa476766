"""The words by which a header may call an entity, its label and its types.

Each function gives the column in each role, or nothing if the header is not that of its kind of table.
"""

from reasoner.adapters.formats.tables.layouts.columns import TYPES
from reasoner.adapters.formats.tables.layouts.dialects import id_space
from reasoner.adapters.formats.tables.layouts.headings import is_exported
from reasoner.adapters.formats.tables.layouts.words import ENTITIES, Header, Word

_ID = Word("", "id")
_NAMES = (*ENTITIES, "full", "display", "preferred", "pref", "common", "company")
"""What may stand before `name`. Others, such as `shipName`, name something else than the row."""
_HALVES = (("first", "last"), ("given", "family"))


def of_labels(header: Header) -> dict[str, int]:
    named = header.named("node", "entity", "relation", "qid", "code")
    for at in (*_fixed(header, "id"), *header.find(_ID), *named, *header.of_kind("id")):
        return {"id": at, **label} if (label := _label(header, at, prefer="label")) else {}
    return {}


def of_types(header: Header) -> dict[str, int]:
    ids = [*_fixed(header, "id"), *header.named("entity"), *header.find(_ID), *header.named("node")]
    ids += [*header.of_kind("id"), *header.of_kind("name")]
    plain = TYPES.locate(header.cells).get("type")
    for typed in (*_fixed(header, "type"), *_types(header, ids[:1]), *([] if plain is None else [plain])):
        return next(({"entity": at, "type": typed} for at in ids if at != typed), {})
    return {}


def of_nodes(header: Header) -> dict[str, int]:
    """A table that tells by its header alone that it has a row for each entity."""
    if is_exported(header.cells):
        return {"id": 0}
    for at in _fixed(header, "id"):
        return {"id": at} | _label(header, at) | header.fixed
    for at in header.find(_ID, *(Word(stem, "id") for stem in ENTITIES)):
        more = _label(header, at) | dict(zip(["type"], _types(header, [at]), strict=False))
        return {"id": at} | more if more else {}
    return {}


def of_keyed(header: Header) -> dict[str, int]:
    """Where a table is known to be of entities, a heading `id` is enough to tell its header."""
    return of_nodes(header) or next(({"id": at} for at in header.find(_ID)), {})


def of_properties(header: Header, node_type: str | None) -> dict[str, int]:
    """A table that the user says has a row for each entity. Only a dialect's column gives types."""
    for at in (
        *_fixed(header, "id"),
        *header.find(_ID),
        *(at for at, cell in enumerate(header.cells) if cell),
    ):
        fixed = {role: place for role, place in header.fixed.items() if role in ("label", "type")}
        return {"id": at} | _label(header, at, node_type) | fixed
    return {}


def _fixed(header: Header, role: str) -> list[int]:
    return [header.fixed[role]] if role in header.fixed else []


def _label(header: Header, at: int, of: str | None = None, prefer: str = "name") -> dict[str, int]:
    """The column, or a person's two, with the names of the entities, which may be `of` a known type."""
    kind = Word.of(of or id_space(header.cells[at]) or "").stem
    own = list(filter(None, [header.words[at].stem, kind]))
    found = sorted(
        header.find(Word("", "name")), key=lambda place: prefer not in header.cells[place].casefold()
    )
    found += header.find(*(Word(stem, "name") for stem in (*own, *_NAMES)))
    found += header.find(*map(Word, own)) if header.words[at].kind == "id" else []
    choices = [[place] for place in found]
    choices += [list(pair) for halves in _HALVES for pair in header.pairs(*halves)]
    choices += [[place] for place in header.find(Word("title"))]
    return next(
        (dict(zip(("label", "last name"), each, strict=False)) for each in choices if at not in each), {}
    )


def _types(header: Header, ids: list[int]) -> list[int]:
    stems = ("", *ENTITIES, *(header.words[at].stem for at in ids))
    return header.find(*(Word(stem, "type") for stem in stems), Word("kind"))
