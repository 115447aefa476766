"""Stating the rows of a table."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from reasoner.adapters.formats.options import ROLES
from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.properties import choosing
from reasoner.adapters.formats.tables.sheets.blocks import Block, Bulk
from reasoner.adapters.formats.tables.steps import Step, are_seldom_needed, has_keys, steps_for
from reasoner.errors import InputError
from reasoner.graph import Floats, Ints, Split


def state_rows(
    layout: Layout, reading: Reading, default: Split = Split.TRAIN, first: Sequence[Step] = ()
) -> None:
    """State a table's facts, in a `default` split, and its entities. Some steps may have to come `first`."""
    layout.tell(reading, choosing.spare(layout))
    steps, unnamed = [*first, *steps_for(layout, reading)], reading.options.relation or layout.dialect.unnamed
    bulk = _in_bulk(layout, reading, steps, default, unnamed) if are_seldom_needed(steps) else None
    rows = layout.rows(reading, bulk)
    for step in steps:
        rows = step(rows, layout, reading)
    pick, add_fact = itemgetter(*map(layout.place, ROLES)), reading.builder.add_fact
    for line, cells in rows:
        head, relation, tail, confidence, split, document = pick(cells)
        if not (head and tail and (relation := relation or unnamed)):
            raise layout.missing(line, cells)
        truth = None
        try:
            truth = confidence_of(confidence) if confidence else 1.0
            add_fact(head, relation, tail, truth, Split.parse(split) if split else default, document or None)
        except InputError as error:
            advice = _leaving_out(layout, "confidence" if truth is None else "split")
            raise layout.sheet.error(f"{error.problem}; {advice}", line) from None


def _in_bulk(layout: Layout, reading: Reading, steps: Sequence[Step], default: Split, unnamed: str) -> Bulk:
    """What `state_rows` does, for blocks in which no row needs a step or has an error."""
    head, relation, tail, confidence, split, document = map(layout.place, ROLES)

    def confidences(block: Block) -> Floats:
        return block.coded(confidence).decoded(lambda cell: confidence_of(cell) if cell else 1.0, np.float64)

    def splits(block: Block) -> Ints:
        return block.coded(split).decoded(lambda cell: Split.parse(cell) if cell else default, np.int8)

    def accepts(block: Block) -> bool:
        try:
            confidences(block), splits(block)
        except InputError:
            return False
        is_named = bool(unnamed) or block.is_full(relation)
        return is_named and has_keys(block, head, steps) and has_keys(block, tail, steps)

    def state(block: Block) -> None:
        relations = block.coded(relation)
        relations = relations._replace(names=[each or unnamed for each in relations.names])
        ends, documents = block.coded(head, tail), block.coded(document)
        reading.builder.add_facts(ends, relations, confidences(block), splits(block), documents)

    return Bulk(accepts, state)


def _leaving_out(layout: Layout, role: str) -> str:
    if layout.header:
        return f"to leave its column out, use --columns {role}="
    triple = {each: at for each, at in layout.places.items() if each in ROLES[:3]}
    return f"say which column is what, as with {layout.option(triple)}"
