"""What a load wrote to the tables, with which a copy of the graph can follow it without reading them."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reasoner.graph import NO_DOCUMENT, Facts, Graph, GraphBuilder, Ints, Vocabulary
from reasoner.graph.arrays import order_by, run_starts
from reasoner.graph.builder import distinct_typings


@dataclass(frozen=True, eq=False)
class Addition:
    before: str | None
    """The revision that it was added to, or None if that had no names, and so held nothing."""
    after: str
    rows: Graph
    """All the store's identifiers, with the given facts, types, labels and homes. It has no properties."""

    def onto(self, stored: Graph | None) -> Graph:
        """What `read_rows` gives at the revision after, from what it gave before, if there was anything."""
        old, new = stored or GraphBuilder().build(), self.rows
        homes = np.pad(old.homes, (0, len(new.homes) - len(old.homes)), constant_values=NO_DOCUMENT)
        return replace(
            new,
            entities=_relabelled(old.entities, new.entities),
            relations=_relabelled(old.relations, new.relations),
            facts=_merged(old.facts, new.facts, len(new.entities)),
            typings=distinct_typings(np.concatenate([old.typings, new.typings])),
            homes=np.where(new.homes == NO_DOCUMENT, homes, new.homes),
        )


def in_key_order(facts: Facts, entities: int) -> Facts:
    """As the table keeps them: sorted by its key, with the highest confidence of the rows that share one."""
    order = order_by(_runs(facts, entities), facts.tail, facts.split, facts.document)
    facts = Facts(*(column if is_uniform(column) else column[order] for column in _columns(facts)))
    if (starts := run_starts(facts.relation, facts.head, facts.tail, facts.split, facts.document)).all():
        return facts
    return replace(facts[starts], confidence=np.maximum.reduceat(facts.confidence, np.flatnonzero(starts)))


def is_uniform(column: NDArray[Any]) -> bool:
    """Whether it has one value throughout, as splits, documents and confidences mostly do."""
    return len(column) > 0 and bool((column == column[0]).all())


def _merged(old: Facts, new: Facts, entities: int) -> Facts:
    """Both are in key order. Only the old rows that share a relation and a head with a new one are sorted."""
    if not len(old) or not len(new):
        return new if len(new) else old
    old_runs, new_runs = _runs(old, entities), _runs(new, entities)
    is_near = new_runs[new_runs[:-1].searchsorted(old_runs)] == old_runs
    near = Facts(*map(np.concatenate, zip(_columns(old[is_near]), _columns(new), strict=True)))
    mixed = in_key_order(near, entities)
    places = old_runs[~is_near].searchsorted(_runs(mixed, entities))
    pairs = zip(_columns(old), _columns(mixed), strict=True)
    return Facts(*(np.insert(column[~is_near], places, values) for column, values in pairs))


def _runs(facts: Facts, entities: int) -> Ints:
    """The relation and the head as one number."""
    runs = facts.relation.astype(np.int64)
    runs *= entities
    runs += facts.head
    return runs


def _columns(facts: Facts) -> list[NDArray[Any]]:
    return [getattr(facts, column.name) for column in fields(Facts)]


def _relabelled(old: Vocabulary, new: Vocabulary) -> Vocabulary:
    labels = {**old.labels, **new.labels}
    return Vocabulary(
        new.kind, new.ids, {each: labels[each] for each in new if each in labels} if labels else {}
    )
