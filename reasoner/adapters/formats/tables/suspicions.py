"""Signs that a table whose columns were taken by position means something else. They only ever warn."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reasoner.adapters.formats.tables.layout import Layout, stands_out
from reasoner.adapters.formats.tables.sheet import Row, column
from reasoner.adapters.formats.tables.words import Header, is_header_word
from reasoner.graph import GraphBuilder, Ints

_log = logging.getLogger(__name__)

_WORDLIKE = re.compile(r"[#?_]?\s*[^\W\d_](?!.*\d\d)[\w .()-]*")
_SELDOM = 0.25
"""A share of rows, or a difference between two overlaps, that could come by chance."""


def is_wordlike(cell: str) -> bool:
    return bool(_WORDLIKE.fullmatch(cell.strip('"')))


def suspect_facts(layout: Layout, builder: GraphBuilder, start: int, *, header: bool, order: bool) -> None:
    """Look in the facts from `start` on for a `header` read as a fact, and for another `order`."""
    facts, signs, places = builder.stated_since(start), [], dict(layout.places)
    if len(facts) < 2:
        return
    _, first = layout.beneath[0]
    if header := header and not layout.header and _is_header(layout, facts):
        signs.append("its first row looks like a header, but was read as a fact")
    swapped = _relation_among(facts, builder) if order and "relation" in places else None
    if swapped:
        places["relation"], places[swapped] = places[swapped], places["relation"]
        signs.append(f"its columns look like {', '.join(sorted(list(places)[:3], key=places.__getitem__))}")
    if signs:
        meant = replace(layout, header=first) if header else layout
        option = meant.option({role: at for role, at in places.items() if column(layout.beneath, at)})
        needs_flag = header and any(meant.name(at).isdigit() for at in places.values() if at < len(first))
        advice = f"{'--header ' if needs_flag else ''}{option}"
        _log.warning(
            "%s: %s. If that is so, use %s", layout.sheet.source or "Rows", " and ".join(signs), advice
        )
    elif not layout.header and (line := _later_header(layout.beneath)):
        _log.warning(
            "%s: line %s looks like a header, but was read as a fact. If that is so, use --header",
            layout.sheet.source,
            line,
        )


def suspect_header_of_types(layout: Layout, builder: GraphBuilder) -> None:
    """A first row that types an entity that is in no fact, while the next rows' entities are."""
    if len(layout.beneath) < 2:
        return
    (_, first), *beneath = layout.beneath
    is_stranger = first[0] not in builder.entities and any(
        cells[0] in builder.entities for _, cells in beneath
    )
    could_be = all(map(is_wordlike, filter(None, first))) and stands_out(first, beneath)
    if could_be and (is_stranger or any(map(is_header_word, first))):
        problem = f"{layout.sheet.source}: its first row looks like a header, but was read as data"
        _log.warning("%s. If that is so, call its columns entity and type.", problem)


def _is_header(layout: Layout, facts: Ints) -> bool:
    """A header's words are in no other row, and either that is rare here or they look unlike the rest."""
    (_, first), *beneath = layout.beneath
    places = [at for role, at in layout.places.items() if role in ("head", "relation", "tail")]
    if not all(is_wordlike(first[at]) for at in places):
        return False
    head, relation, tail = facts.T
    mentions = np.bincount(np.concatenate([head, tail[tail != head]]))
    rare = np.bincount(relation)[relation] == 1 if "relation" in layout.places else np.ones(len(facts), bool)
    alone = rare & (mentions[head] == 1) & (mentions[tail] == 1)
    words = sum(is_header_word(first[at]) for at in places)
    if not alone[0]:
        return bool(rare[0]) and words > 1
    return (
        words > 0
        or alone[1:].mean() <= _SELDOM
        or any(_looks_apart(first[at], column(beneath, at)) for at in places)
    )


def _looks_apart(cell: str, others: Sequence[str]) -> bool:
    def look(text: str) -> tuple[bool, bool]:
        return any(map(str.isdigit, text)), text.islower()

    looks = set(map(look, others))
    return len(others) > 1 and len(looks) == 1 and look(cell) not in looks


def _relation_among(facts: Ints, builder: GraphBuilder) -> str | None:
    """The end whose column looks more like the relation's does: it has fewer names, and shares fewer."""
    names = list(builder.relations)
    heads, relations, tails = (np.flatnonzero(np.bincount(each)) for each in facts.T)
    middles = np.array([builder.entities.get(names[each], -1 - each) for each in relations.tolist()])
    as_read, as_swapped = _overlap(heads, tails), _overlap(heads, middles)
    is_fewer = len(tails) < len(middles) and (as_swapped > 0 or len(facts) > 2)
    if as_swapped > as_read + _SELDOM or (is_fewer and as_swapped >= as_read):
        return "tail"
    as_swapped = _overlap(middles, tails)
    if as_swapped > as_read + _SELDOM or (len(heads) < len(middles) and as_swapped > as_read):
        return "head"
    return None


def _overlap(some: Ints, others: Ints) -> float:
    """The Jaccard index of two sets."""
    shared = len(np.intersect1d(some, others, assume_unique=True))
    return shared / (len(some) + len(others) - shared)


def _later_header(sample: Sequence[Row]) -> int | None:
    for at, (line, cells) in enumerate(sample[1:-1], 2):
        header = Header(cells, sample[at:])
        if header.ends() and header.relations() and stands_out(cells, [*sample[: at - 1], *sample[at:]]):
            return int(line)
    return None
