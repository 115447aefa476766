"""Stating the rows of a table as facts. Each step below is taken only where a table has its columns."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import itemgetter

from reasoner.adapters.formats.options import ROLES
from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.adapters.formats.tables.entities import key_type, state_entities, type_adder
from reasoner.adapters.formats.tables.layout import Layout
from reasoner.adapters.formats.tables.sheet import Row
from reasoner.adapters.formats.tables.values import Rounded
from reasoner.adapters.formats.tables.words import Header
from reasoner.errors import InputError
from reasoner.graph import Split

_ENDS = ("head", "tail")
_NULLS = ("", "NULL", "null", "\\N")
"""How databases write a foreign key that is not there."""
_TRUTH = dict.fromkeys(("true", "t", "yes", "1"), True) | dict.fromkeys(("false", "f", "no", "0", ""), False)
_NUMBER = re.compile(r"[+-]?[\d.,' ]*\d(e[+-]?\d+)?%?", re.I)
_LITERAL = re.compile(r'"(.*)"(?:@([\w-]+)|\^\^.*)?', re.S)
_NAMING = ("rdfs:label", "skos:prefLabel")


@dataclass(frozen=True)
class Names:
    """What the numbers in a table stand for."""

    entities: Mapping[str, str]
    relations: Mapping[str, str]


def state_rows(layout: Layout, reading: Reading, split: Split, names: Names | None = None) -> None:
    """State the facts of a table, and its entities if it has rows for those."""
    places, rows = layout.places, layout.rows(reading)
    if "id" in places:
        rows = state_entities(layout, rows, reading)
    if "head" not in places:
        for line, _ in rows:
            raise layout.sheet.error("the id is missing", line)
        return
    if not layout.sheet.separator:
        rows = _exact(layout, rows)
    if "negated" in places:
        rows = _affirmed(layout, rows, reading)
    if layout.dialect.rdf:
        rows = _statements(layout, rows, reading)
    if names:
        rows = _named(layout, rows, names)
    _state_facts(layout, _both_ways(layout, _described(layout, rows, reading)), reading, split)


def _state_facts(layout: Layout, rows: Iterator[Row], reading: Reading, default: Split) -> None:
    builder, start = reading.builder, len(reading.builder)
    pick, add_fact = itemgetter(*(layout.places.get(role, -1) for role in ROLES)), builder.add_fact
    unnamed, is_weight, is_confidence = (
        reading.options.relation or layout.dialect.unnamed,
        _is_weight(layout, reading),
        True,
    )
    for line, cells in rows:
        head, relation, tail, confidence, split, document = pick(cells)
        if not (head and tail and (relation := relation or unnamed)):
            raise layout.missing((line, cells))
        try:
            truth = confidence_of(confidence) if confidence and is_confidence else 1.0
        except InputError as error:
            if not (is_weight and _NUMBER.fullmatch(confidence)):
                raise layout.sheet.error(f"{error.problem}; {_without(layout, 'confidence')}", line) from None
            truth, is_confidence = 1.0, False
            builder.make_certain(start)
            column = reading.account.columns.pop("confidence", "a column")
            reading.account.left_out.append(f"{column} ({confidence} is no confidence)")
        try:
            add_fact(head, relation, tail, truth, Split.parse(split) if split else default, document or None)
        except InputError as error:
            raise layout.sheet.error(f"{error.problem}; {_without(layout, 'split')}", line) from None


def _is_weight(layout: Layout, reading: Reading) -> bool:
    """A weight is a confidence if all of its numbers could be, and is otherwise left out."""
    if "confidence" not in layout.places or "confidence" in reading.options.columns:
        return False
    if layout.header:
        return Header(layout.header, ()).is_weight(layout.places["confidence"])
    return reading.options.relation is not None


def _without(layout: Layout, role: str) -> str:
    if layout.header:
        return f"to leave its column out, use --columns {role}="
    triple = {each: at for each, at in layout.places.items() if each in ROLES[:3]}
    return f"say which column is what with --columns, as in {layout.option(triple)}"


def _exact(layout: Layout, rows: Iterator[Row]) -> Iterator[Row]:
    places = [layout.places[role] for role in ROLES[:3] if role in layout.places]
    for line, cells in rows:
        for cell in (cells[at] for at in places if type(cells[at]) is Rounded):
            problem = f"the id {cell} is a float too large to have kept its digits"
            raise layout.sheet.error(f"{problem}; read its column as text or as Int64", line)
        yield line, cells


def _affirmed(layout: Layout, rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    for line, cells in rows:
        negated = _TRUTH.get((cell := cells[layout.places["negated"]]).casefold())
        if negated is None:
            raise layout.sheet.error(f"negated must be true or false, and not {cell!r}", line)
        if negated:
            reading.skipped["negated rows"] += 1
        else:
            yield line, cells


def _statements(layout: Layout, rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    pick = itemgetter(*(layout.places[role] for role in ROLES[:3]))
    for line, cells in rows:
        subject, predicate, value = pick(cells)
        literal = _LITERAL.fullmatch(value)
        if literal and predicate in _NAMING and (literal[2] or "en").startswith("en"):
            reading.labels.setdefault(subject, literal[1])
        elif literal:
            reading.skipped["statements about literals"] += 1
        elif predicate == "rdf:type" and subject and value:
            reading.builder.add_type(subject, value)
        else:
            yield line, cells


def _named(layout: Layout, rows: Iterator[Row], names: Names) -> Iterator[Row]:
    maps = {"head": names.entities, "relation": names.relations, "tail": names.entities}
    columns = [(role, layout.places[role], maps[role]) for role in maps if role in layout.places]
    for line, cells in rows:
        for role, at, named in columns:
            if cells[at] and cells[at] not in named:
                problem = f"the id maps have no name for the {role} {cells[at]}"
                advice = (
                    "if the columns are in another order, say so as in --columns head=1,tail=2,relation=3"
                )
                raise layout.sheet.error(f"{problem}; {advice}", line)
            cells[at] = named.get(cells[at], "")
        yield line, cells


def _described(layout: Layout, rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    """Make entities of keys, and state the labels and types that stand beside them."""
    places, builder, is_key = layout.places, reading.builder, reading.options.relation is not None
    kinds = [key_type(layout, places[end], f"{end}_type", reading) for end in _ENDS]
    if not (is_key or any(kinds) or any(role.endswith((" label", " type")) for role in places)):
        return rows
    ends = [
        (places[end], kind, places.get(f"{end} label", -1), at, type_adder(layout, at, reading))
        for end, kind in zip(_ENDS, kinds, strict=True)
        for at in [places.get(f"{end} type", -1)]
    ]
    relation, called = places.get("relation", -1), places.get("relation label", -1)

    def described() -> Iterator[Row]:
        for line, cells in rows:
            is_whole = True
            for at, kind, label, typed, add_types in ends:
                if not cells[at] or (is_key and cells[at] in _NULLS):
                    is_whole = False
                    continue
                entity = cells[at] = f"{kind}:{cells[at]}" if kind else cells[at]
                builder.add_entity(entity, cells[label] or None)
                if kind:
                    builder.add_type(entity, kind)
                add_types(entity, cells[typed])
            if cells[called] and cells[relation]:
                builder.add_relation(cells[relation], cells[called])
            # A row that lacks its separators is no row with an empty key.
            if (
                is_whole
                or not is_key
                or (not layout.header and len(cells) == layout.width + 2 and layout.sheet.separator)
            ):
                yield line, cells
            else:
                reading.skipped["rows with an empty key"] += 1

    return described()


def _both_ways(layout: Layout, rows: Iterator[Row]) -> Iterator[Row]:
    """An undirected edge holds in both directions."""
    if "direction" not in layout.places:
        return rows
    head, tail, direction = (layout.places[role] for role in (*_ENDS, "direction"))

    def doubled() -> Iterator[Row]:
        for line, cells in rows:
            yield line, cells
            if cells[direction].casefold() in ("undirected", "mutual") and cells[head] != cells[tail]:
                cells[head], cells[tail] = cells[tail], cells[head]
                yield line, cells

    return doubled()
