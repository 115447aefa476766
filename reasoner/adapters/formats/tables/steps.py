"""What may have to be done to the rows of a table before they are plain facts."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from operator import itemgetter

from reasoner.adapters.formats.options import ROLES
from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.adapters.formats.tables.keys import Keys
from reasoner.adapters.formats.tables.layouts.dialects import VERDICTS
from reasoner.adapters.formats.tables.layouts.fact_words import is_weight
from reasoner.adapters.formats.tables.layouts.headings import Heading
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.properties import choosing
from reasoner.adapters.formats.tables.properties.gathering import Gathered
from reasoner.adapters.formats.tables.sheets.blocks import Block
from reasoner.adapters.formats.tables.sheets.sheet import Row
from reasoner.adapters.formats.tables.sheets.values import Rounded
from reasoner.adapters.formats.tables.suspicions import suspect_repeats, suspect_total
from reasoner.errors import InputError

Rows = Iterator[Row]
Step = Callable[[Rows, Layout, Reading], Rows]

_WEIGHT = -2
"""Where `_weigh` keeps a copy of a row's weight."""
_NULLS = ("NULL", "null", "\\N")
"""How databases write a foreign key that is not there."""
_TRUTH = dict.fromkeys(("true", "t", "yes", "1"), True) | dict.fromkeys(("false", "f", "no", "0", ""), False)
_NUMBER = re.compile(r"[+-]?[\d.,' ]*\d(e[+-]?\d+)?%?", re.I)
_LITERAL = re.compile(r'"(.*)"(?:@([\w-]+)|\^\^.*)?', re.S)


def steps_for(layout: Layout, reading: Reading) -> list[Step]:
    """Those that a table needs, in order. A plain table needs none, and so is read at full speed."""
    places, options = layout.places, reading.options
    ends = [Keys(layout, end, reading) for end in ("head", "tail") if end in places]
    is_weighed = _is_weighed(layout, reading)
    needs: dict[Step, object] = {
        _refuse_rounded: not layout.sheet.separator,
        _state_verdicts: layout.dialect is VERDICTS,
        _state_entities: "id" in places,
        _drop_negated: "negated" in places,
        _state_non_facts: layout.dialect.rdf,
        _blank_nulls: options.relation and ends,
        _state_ends: any(each.say_more for each in ends),
        _state_relations: "relation label" in places,
        _drop_unlinked: options.relation and ends,
        _weigh: is_weighed,
        _go_both_ways: "direction" in places,
        _describe_facts: ends and (choosing.of_facts(layout) or is_weighed),
    }
    return list(filter(needs.get, needs))


def are_seldom_needed(steps: Sequence[Step]) -> bool:
    """Whether some steps leave every row alone that has both its keys."""
    return set(steps) <= {_blank_nulls, _drop_unlinked}


def has_keys(block: Block, place: int, steps: Sequence[Step]) -> bool:
    """Whether every row has a key in a column, which those steps will leave there."""
    return block.is_full(place) and not (steps and any(block.holds(place, null) for null in _NULLS))


def _is_weighed(layout: Layout, reading: Reading) -> bool:
    """Whether a column is the confidence only if its numbers allow, and otherwise a property."""
    may_be = is_weight(layout.heading("confidence")) if layout.header else reading.options.relation
    return bool(may_be) and "confidence" in layout.places and "confidence" not in reading.options.columns


def _refuse_rounded(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    pick = itemgetter(*map(layout.place, ("id", *ROLES[:3])))
    for line, cells in rows:
        for cell in pick(cells):
            if type(cell) is Rounded:
                problem = f"the id {cell} is a float too large to have kept its digits"
                raise layout.sheet.error(f"{problem}; read its column as text or as Int64", line)
        yield line, cells


def _state_verdicts(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    pick = itemgetter(*map(layout.place, VERDICTS.needs))
    for line, cells in rows:
        if cells[layout.place("verdict")]:
            reading.add_verdict(pick(cells), f"{layout.sheet.source}, line {line}")
        else:
            yield line, cells


def _state_entities(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    keys, head = Keys(layout, "id", reading), layout.place("head")
    gathered, last = Gathered[str](layout, choosing.of_entities(layout)), ""
    for line, cells in rows:
        if cells[keys.place] and not cells[head]:
            gathered.keep(keys.state(cells), line, cells)
            last = cells[keys.place]
        else:
            yield line, cells
    suspect_total(layout, last)
    columns = list(gathered.properties())
    suspect_repeats(layout, columns)
    for name, entities, values in columns:
        reading.builder.add_property(name, zip(entities, values, strict=True))


def _drop_negated(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    for line, cells in rows:
        cell = cells[layout.place("negated")]
        if cell.casefold() not in _TRUTH:
            raise layout.sheet.error(f"negated must be true or false, and not {cell!r}", line)
        if _TRUTH[cell.casefold()]:
            reading.skipped["negated rows"] += 1
        else:
            yield line, cells


def _state_non_facts(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    """RDF's statements of types, of labels and of other literals."""
    pick = itemgetter(*map(layout.place, ROLES[:3]))
    for line, cells in rows:
        subject, predicate, value = pick(cells)
        literal = _LITERAL.fullmatch(value)
        if literal and predicate in ("rdfs:label", "skos:prefLabel") and (literal[2] or "en")[:2] == "en":
            reading.labels.setdefault(subject, literal[1])
        elif literal:
            reading.skipped["statements about literals"] += 1
        elif predicate == "rdf:type" and subject and value:
            reading.builder.add_type(subject, value)
        else:
            yield line, cells


def _blank_nulls(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    ends = layout.place("head"), layout.place("tail")
    for line, cells in rows:
        for at in ends:
            cells[at] = "" if cells[at] in _NULLS else cells[at]
        yield line, cells


def _state_ends(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    ends = [
        (Keys(layout, end, reading), Gathered[str](layout, choosing.of_end(layout, end)))
        for end in ("head", "tail")
    ]
    for line, cells in rows:
        for keys, labels in ends:
            cells[keys.place] = entity = cells[keys.place] and keys.state(cells)
            if entity and labels.headings:
                labels.keep(entity, line, cells)
        yield line, cells
    for _, labels in ends:
        labels.state(reading.builder.add_property)


def _state_relations(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    pick = itemgetter(layout.place("relation"), layout.place("relation label"))
    for line, cells in rows:
        if all(labelled := pick(cells)):
            reading.builder.add_relation(*labelled)
        yield line, cells


def _drop_unlinked(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    """A foreign key may be empty."""
    pick = itemgetter(layout.place("head"), layout.place("tail"))
    for line, cells in rows:
        if all(pick(cells)):
            yield line, cells
        else:
            reading.skipped["rows with an empty key"] += 1


def _weigh(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    """A weight is a confidence if all of its numbers could be one. The first that cannot undoes the rest."""
    at, start, doubtful = layout.place("confidence"), len(reading.builder), list[Row]()
    rows = ((line, [*cells, cells[at], ""]) for line, cells in rows)  # At `_WEIGHT`.
    for line, cells in rows:
        if _is_confidence(cells[at]):
            yield line, cells
        elif not _NUMBER.fullmatch(cells[at]):  # Such as NA, which is an error only in a confidence.
            doubtful.append((line, cells))
        else:
            reading.builder.make_certain(start)
            reading.account.columns.pop("confidence", None)
            for later, others in chain(doubtful, [(line, cells)], rows):
                others[at] = ""
                yield later, others
            return
    yield from doubtful


def _is_confidence(cell: str) -> bool:
    try:
        confidence_of(cell or 1)
    except InputError:
        return False
    return True


def _go_both_ways(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    head, tail, direction = map(layout.place, ("head", "tail", "direction"))
    for line, cells in rows:
        yield line, cells
        if cells[direction].casefold() in ("undirected", "mutual") and cells[head] != cells[tail]:
            cells[head], cells[tail] = cells[tail], cells[head]
            yield line, cells


def _describe_facts(rows: Rows, layout: Layout, reading: Reading) -> Rows:
    """The last step, after which each row is one fact."""
    weight = {_WEIGHT: Heading.of(layout.heading("confidence").strip('"') or "weight")}
    gathered = Gathered[int](
        layout, choosing.of_facts(layout) | (weight if _is_weighed(layout, reading) else {})
    )
    for place, row in enumerate(rows, len(reading.builder)):
        gathered.keep(place, *row)
        yield row
    if "confidence" in reading.account.columns:
        gathered.headings.pop(_WEIGHT, None)
    gathered.state(reading.builder.add_fact_property)
