"""Finding the relationships that a load or a removal is about."""

from array import array
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import View, qualities
from reasoner.adapters.neo4j.properties.placement import place_of
from reasoner.adapters.neo4j.relationships import in_batches
from reasoner.graph import Vocabulary
from reasoner.graph.arrays import Floats, Ints

THEIRS = -1
"""The place of a relationship that we did not write."""


class Found(NamedTuple):
    """Columns of equal length. Relationships and their ends go by Neo4j's numbers."""

    number: Ints
    head: Ints
    tail: Ints
    relation: Ints
    split: Ints
    document: Ints
    place: Ints
    """Where each stands among our parallel edges, or `THEIRS`."""
    confidence: Floats
    documents: list[str]
    """The names that `document` numbers. The empty one stands for none."""


def find_relationships(transaction: Transaction, view: View, relations: Vocabulary, heads: Ints) -> Found:
    """Those of some relations that leave some nodes."""
    types = _types(transaction, view, relations) if len(heads) else ""
    statement = f"""
        UNWIND $heads AS head MATCH (h) WHERE id(h) = head
        CALL {{ WITH h MATCH (h)-[r:{types}]->(t) RETURN r, t }}
        WITH {view.relation("r")} AS relation, {place_of("r")} AS place, r.confidence AS confidence,
             r.split AS split, r.document AS document,
             collect(id(r)) AS numbers, collect(head) AS heads, collect(id(t)) AS tails
        RETURN collect([relation, place, confidence, split, document, numbers, heads, tails])
    """
    columns, groups, confidences, documents = [array("q") for _ in range(3)], [], [], dict[str, int]()
    for batch in in_batches(np.unique(heads)) if types else ():
        for relation, place, *stated, numbers, its_heads, tails in transaction.run(
            statement, heads=batch
        ).value()[0]:
            if relation in relations:
                confidence, split, name = qualities(*stated)
                document = documents.setdefault(name, len(documents))
                place = THEIRS if place is None else max(0, place)
                groups.append((len(numbers), relations.index(relation), split, document, place))
                confidences.append(confidence)
                for column, more in zip(columns, (numbers, its_heads, tails), strict=True):
                    column.extend(more)
    sizes, *shared = np.array(groups, np.int64).reshape(-1, 5).T
    number, head, tail = (np.array(each, np.int64) for each in columns)
    relation, splits, sources, places = (each.repeat(sizes) for each in shared)
    truths = np.array(confidences, np.float64).repeat(sizes)
    return Found(number, head, tail, relation, splits, sources, places, truths, list(documents))


def stated_relations(transaction: Transaction, view: View, relations: Collection[str]) -> list[str]:
    """Those of some relations that have a fact."""
    if not (types := _types(transaction, view, relations)):
        return []
    statement = f"""
        MATCH (:{view.nodes})-[r:{types}]->(:{view.nodes})
        WITH DISTINCT {view.relation("r")} AS relation WHERE relation IN $relations RETURN relation
    """
    return transaction.run(statement, relations=list(relations)).value()


def _types(transaction: Transaction, view: View, relations: Collection[str]) -> str:
    """The type expression of the relationships that may state some relations, if there are any."""
    if not relations:
        return ""
    types = transaction.run("CALL db.relationshipTypes()").value()
    return view.types_of(*(name for name in types if name in relations))
