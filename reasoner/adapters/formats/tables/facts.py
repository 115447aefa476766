"""Stating the rows of a table."""

from collections.abc import Sequence
from operator import itemgetter

from reasoner.adapters.formats.options import ROLES
from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.properties import choosing
from reasoner.adapters.formats.tables.steps import Step, steps_for
from reasoner.errors import InputError
from reasoner.graph import Split


def state_rows(
    layout: Layout, reading: Reading, default: Split = Split.TRAIN, first: Sequence[Step] = ()
) -> None:
    """State a table's facts, in a `default` split, and its entities. Some steps may have to come `first`."""
    layout.tell(reading, choosing.spare(layout))
    rows = layout.rows(reading)
    for step in (*first, *steps_for(layout, reading)):
        rows = step(rows, layout, reading)
    pick, add_fact = itemgetter(*map(layout.place, ROLES)), reading.builder.add_fact
    unnamed = reading.options.relation or layout.dialect.unnamed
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


def _leaving_out(layout: Layout, role: str) -> str:
    if layout.header:
        return f"to leave its column out, use --columns {role}="
    triple = {each: at for each, at in layout.places.items() if each in ROLES[:3]}
    return f"say which column is what, as with {layout.option(triple)}"
