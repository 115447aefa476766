"""Predictions in a database: (head)-[:PREDICTED {reasoner: true, relation, score, model}]->(tail)."""

from collections.abc import Sequence

from reasoner.adapters.neo4j.connection import Transaction, for_each
from reasoner.adapters.neo4j.layout import PREDICTED, View
from reasoner.adapters.neo4j.reading import read_nodes
from reasoner.adapters.store import Written
from reasoner.errors import StoreError

_OURS = f"(h)-[r:{PREDICTED} {{reasoner: true}}]->(t)"
_MERGE = f"""
    MATCH (h) WHERE elementId(h) = row[0]
    MATCH (t) WHERE elementId(t) = row[2]
    MERGE (h)-[r:{PREDICTED} {{reasoner: true, relation: row[1]}}]->(t) SET r.score = row[3], r.model = row[4]
"""


def write_predictions(transaction: Transaction, view: View, rows: Sequence[Written]) -> None:
    nodes = read_nodes(transaction, view).nodes
    if gone := [end for row in rows for end in (row.head, row.tail) if end not in nodes]:
        raise StoreError(f"{gone[0]!r} is no longer in the database; nothing was written")
    placed = (row._replace(head=nodes[row.head].element_id, tail=nodes[row.tail].element_id) for row in rows)
    for_each(transaction, placed, _MERGE)


def read_predictions(transaction: Transaction, view: View) -> list[Written]:
    names = read_nodes(transaction, view).identifiers
    rows = transaction.run(f"MATCH {_OURS} RETURN elementId(h), r.relation, elementId(t), r.score, r.model")
    return [
        Written(names[head], relation, names[tail], *rest)
        for head, relation, tail, *rest in rows
        if head in names and tail in names
    ]


def remove_predictions(transaction: Transaction) -> int:
    [[removed]] = transaction.run(f"MATCH {_OURS} DELETE r RETURN count(r)").values()
    return int(removed)
