"""Signs that a table means something else than it was read as. They only ever warn."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reasoner.adapters.formats.options import ROLES
from reasoner.adapters.formats.tables.layouts import fact_words
from reasoner.adapters.formats.tables.layouts.headings import is_exported
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.layouts.words import Header, Word, is_wordlike
from reasoner.adapters.formats.tables.sheets.sheet import column
from reasoner.graph import GraphBuilder, Ints
from reasoner.graph.properties import Value, as_text

_log = logging.getLogger(__name__)

_SELDOM = 0.25
"""A share of rows, or a difference between two overlaps, that could come by chance."""


def suspect_facts(layout: Layout, builder: GraphBuilder, start: int, *, header: bool, order: bool) -> None:
    """Look in the facts from `start` on for a `header` read as a fact, and for another `order`."""
    if not (header or order) or len(builder) - start < 2:
        return
    facts, signs, flag = builder.stated_since(start), [], ""
    places = {role: at for role, at in layout.places.items() if column(layout.beneath, at)}
    if header and (at := _missed_header(layout, facts)) is not None:
        line, cells = layout.beneath[at]
        signs.append(f"row {line} looks like a header, but was read as a fact")
        layout, found = replace(layout, header=cells), Header(cells)
        if at:
            (head, tail), relation = fact_words.ends(found)[0], fact_words.relations(found)[0]
            places, order = {"head": head, "relation": relation, "tail": tail}, False
        flag = "--header " if at or any(layout.name(each).isdecimal() for each in places.values()) else ""
    if order and "relation" in places and (end := _truer_relation(facts, builder)):
        places["relation"], places[end] = places[end], places["relation"]
        signs.append(f"its columns look like {', '.join(sorted(ROLES[:3], key=places.__getitem__))}")
    if signs:
        problem = f"{layout.sheet.source or 'The table'}: {', and '.join(signs)}"
        _log.warning("%s. If that is so, use %s%s", problem, flag, layout.option(places))


def suspect_entities(layout: Layout) -> None:
    """A table with an `id` and a `type` may be one of facts, whose ends are two of its other columns."""
    spare = [at for at in range(len(layout.header)) if at not in layout.places.values()]
    ends = [
        at
        for at in spare
        if Word.of(layout.header[at]).kind == "id"
        or any(cell[0].isalpha() for cell in column(layout.beneath, at))
    ]
    if len(ends) > 1 and not (layout.dialect.name or is_exported(layout.header)):
        relation = layout.places.get("type", layout.place("label"))
        option = layout.option({"head": ends[0], "relation": relation, "tail": ends[1]})
        problem = f"{layout.sheet.source or 'The table'} is read as entities, with no facts"
        _log.warning("%s. If it holds facts, say which column is what, as with %s", problem, option)


def suspect_repeats(layout: Layout, columns: Sequence[tuple[str, list[str], list[Value]]]) -> None:
    """An entity with two values of one property may be two things, or the table one of facts."""
    rivals: dict[str, str] = {}
    for name, entities, values in columns:
        last = dict(zip(entities, values, strict=True))
        for entity, value in zip(entities, values, strict=True) if len(last) < len(values) else ():
            if value != last[entity] and entity not in rivals:
                rivals[entity] = (
                    f"the {name} of {entity!r} is {as_text(value)!r} and {as_text(last[entity])!r}"
                )
    if rivals:
        others = f", and likewise for {len(rivals) - 1:,} more" if len(rivals) > 1 else ""
        problem = f"{layout.sheet.source or 'The table'} gives an entity several rows that disagree"
        _log.warning("%s: %s%s. The last value is kept.", problem, next(iter(rivals.values())), others)


def suspect_total(layout: Layout, key: str) -> None:
    """`key` is that of the last entity of a table."""
    if re.fullmatch(r"(grand )?totals?:?|sum", key, re.I):
        problem = f"{layout.sheet.source or 'The table'}: its last row is read as the entity {key!r}"
        _log.warning("%s. If it only adds up the others, delete it.", problem)


def suspect_types(layout: Layout, builder: GraphBuilder) -> None:
    """A first row with a header's word, or whose entity is in no fact while the next rows' are."""
    if len(layout.beneath) < 2:
        return
    (line, first), *beneath = layout.beneath
    is_stranger = first[0] not in builder.entities and any(row[0] in builder.entities for _, row in beneath)
    could_be = all(map(is_wordlike, filter(None, first))) and not Header(first, beneath).recurs()
    if could_be and (is_stranger or any(map(fact_words.is_header_word, first))):
        problem = f"{layout.sheet.source}: row {line} looks like a header, but was read as data"
        _log.warning("%s. If that is so, call its columns entity and type.", problem)


def _missed_header(layout: Layout, facts: Ints) -> int | None:
    """Which row of the sample: one in known words beneath a title that passed for a fact, or the first."""
    sample = layout.beneath
    for at, (_, cells) in enumerate(sample[1:-1], 1):
        header = Header(cells, [*sample[:at], *sample[at + 1 :]])
        if fact_words.ends(header) and fact_words.relations(header) and not header.recurs():
            return at
    return 0 if _starts_with_header(layout, facts) else None


def _starts_with_header(layout: Layout, facts: Ints) -> bool:
    """A header's words are in no other row, and either that is rare here or they look unlike the rest."""
    (_, first), *beneath = layout.beneath
    places = [layout.places[role] for role in ROLES[:3] if role in layout.places]
    if not all(is_wordlike(first[at]) for at in places):
        return False
    head, relation, tail = facts.T
    mentions = np.bincount(np.concatenate([head, tail[tail != head]]))
    rare = (np.bincount(relation)[relation] == 1) | ("relation" not in layout.places)
    alone = rare & (mentions[head] == 1) & (mentions[tail] == 1)
    words = sum(fact_words.is_header_word(first[at]) for at in places)
    if not alone[0]:
        return bool(rare[0]) and words > 1
    looks_apart = any(_looks_apart(first[at], column(beneath, at)) for at in places)
    return words > 0 or looks_apart or alone[1:].mean() <= _SELDOM


def _looks_apart(cell: str, others: Sequence[str]) -> bool:
    looks = (str.islower, str.istitle, lambda text: any(map(str.isdigit, text)))
    return len(others) > 1 and any(all(look(each) != look(cell) for each in others) for look in looks)


def _truer_relation(facts: Ints, builder: GraphBuilder) -> str | None:
    """The end whose column looks more like the relation's: it has fewer names, and shares fewer."""
    names = list(builder.relations)
    heads, relations, tails = (np.flatnonzero(np.bincount(each)) for each in facts.T)
    middles = np.array([builder.entities.get(names[each], -1 - each) for each in relations.tolist()])
    alike = {"tail": _overlap(heads, middles), "head": _overlap(middles, tails)}
    end = max(alike, key=alike.__getitem__)
    gain = alike[end] - _overlap(heads, tails)  # How much more alike the two ends would then be.
    is_fewer = len(tails if end == "tail" else heads) < len(middles)
    return end if gain > _SELDOM or (is_fewer and (gain > 0 or (gain == 0 and len(facts) > 2))) else None


def _overlap(some: Ints, others: Ints) -> float:
    """The Jaccard index of two sets."""
    shared = len(np.intersect1d(some, others, assume_unique=True))
    return shared / (len(some) + len(others) - shared)
