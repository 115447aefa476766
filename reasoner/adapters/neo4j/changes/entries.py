"""The notes of a journal, and the Cypher that makes them and carries them out.

    (:ReasonerJournalEntry {journal, batch, redo, action, element, numbers, name, value, order})

Carrying one out twice does no harm.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from reasoner.adapters.neo4j.changes.batches import Batch, Create, Delete, Element, Label, Set, each_of, run
from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import JOURNAL_ENTRY, escape
from reasoner.adapters.neo4j.properties.values import is_list

_EACH = f"UNWIND $entries AS entry MATCH (e:{JOURNAL_ENTRY}) WHERE id(e) = entry"


class Entry(NamedTuple):
    batch: int
    action: str
    element: Element
    name: str
    """The label to take away, or the key to restore."""
    order: int
    """Values are restored from the last to the first, as a uniqueness constraint may require."""
    redo: bool
    number: int
    size: int
    """How many nodes or relationships it is about."""


def write_with_entries(transaction: Transaction, batch: Batch, journal: str, place: int) -> list[int]:
    """Write a batch with the entries that would undo it. A deletion is only noted, to be redone."""
    belonging = {"journal": journal, "batch": place}
    match batch:
        case Create(element):
            return run(transaction, batch, _creating("delete", element), **belonging)
        case Delete(element, numbers):
            statement = f"WITH $numbers AS numbers {_creating('delete', element, redo=True)}"
            transaction.run(statement, belonging, numbers=numbers).consume()
            return []
        case Label(older=older) if gaining := [each for each in older.items() if each[1]]:
            labels = "UNWIND $labels AS label WITH label[0] AS name, label[1] AS numbers"
            statement = f"{labels} {_creating('unlabel', Element.NODE, 'name')}"
            transaction.run(statement, belonging, labels=gaining).consume()
        case Set(element, numbers, values):
            # Equal values share an entry, unless they may differ as 1 and 1.0 do. Missing ones count as last.
            statement = f"""
                {each_of("$numbers")} {element.match("$numbers[i]")}
                UNWIND $keys[i] AS name WITH i, name, x[name] AS value
                WITH name, value, CASE WHEN {is_list("value")} THEN i ELSE toString(value) END AS alike,
                     collect($numbers[i]) AS numbers, min(i) AS first
                WITH name, value, numbers, CASE WHEN value IS NULL THEN size($keys) ELSE first END AS order
                {_creating("restore", element, "name", "value", "order")}
            """
            transaction.run(statement, belonging, numbers=numbers, keys=list(map(list, values))).consume()
    return run(transaction, batch)


def read_entries(transaction: Transaction, journal: str) -> list[Entry]:
    """In the order in which they were made."""
    statement = f"""
        MATCH (e:{JOURNAL_ENTRY} {{journal: $journal}})
        RETURN e.batch, e.action, e.element, coalesce(e.name, ''), coalesce(e.order, 0), e.redo,
               id(e), size(e.numbers)
    """
    rows = transaction.run(statement, journal=journal)
    return sorted(Entry(batch, action, Element(element), *rest) for batch, action, element, *rest in rows)


def carry_out(
    transaction: Transaction, entries: Sequence[Entry], start: int = 0, stop: int = 2**31 - 1
) -> None:
    """Do what some entries say, to all that each is about or to a slice of that."""
    for (action, element, name), alike in groupby(
        entries, lambda each: (each.action, each.element, each.name)
    ):
        doing = {
            # Another program may have given a node a relationship since.
            "delete": "AND NOT EXISTS { (x)--() } DELETE x" if element is Element.NODE else "DELETE x",
            "unlabel": f"REMOVE x:{escape(name)}",
            "restore": f"SET x.{escape(name)} = e.value",
        }[action]
        statement = f"{_EACH} UNWIND e.numbers[$start..$stop] AS number {element.match('number')} {doing}"
        transaction.run(statement, entries=[each.number for each in alike], start=start, stop=stop).consume()


def drop(transaction: Transaction, entries: Sequence[Entry]) -> None:
    transaction.run(f"{_EACH} DELETE e", entries=[each.number for each in entries]).consume()


def _creating(action: str, element: Element, *variables: str, redo: bool = False) -> str:
    """The clause that creates an entry from `numbers` and some other variables."""
    held = ", ".join(f"{name}: {name}" for name in ("numbers", *variables))
    kind = f"redo: {str(redo).lower()}, action: '{action}', element: '{element}'"
    return f"CREATE (:{JOURNAL_ENTRY} {{journal: $journal, batch: $batch, {kind}, {held}}})"
