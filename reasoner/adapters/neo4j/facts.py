"""Merging facts into relationships: one for each edge of a row, or a bare one if the row has no edges."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from reasoner.adapters.neo4j.batches import NewEdge, NewFact, create_edges, create_facts, for_each
from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import View, qualities
from reasoner.adapters.neo4j.properties.merging import EdgeMerger, Relationship, edges_by_fact
from reasoner.adapters.neo4j.properties.placement import place_of
from reasoner.adapters.store import Added
from reasoner.graph import Graph, Split

_SET_CONFIDENCE = "MATCH ()-[r]->() WHERE elementId(r) = row[0] SET r.confidence = row[1]"

_Row = tuple[str, str, str, Split, str]
"""The head's element id, the relation, the tail's element id, the split and the document."""


def stored_rows(
    transaction: Transaction, view: View, relations: Collection[str]
) -> dict[_Row, list[Relationship]]:
    """Each stored row of some relations, with the relationships that state it."""
    types = transaction.run("CALL db.relationshipTypes()").value()
    if not (stating := view.types_of(*(name for name in types if name in relations))):
        return {}
    statement = f"""
        MATCH (h:{view.nodes})-[r:{stating}]->(t:{view.nodes})
        WITH h, r, t, {view.relation("r")} AS relation WHERE relation IN $relations
        RETURN elementId(h), collect([
            relation, elementId(t), elementId(r), {place_of("r")}, r.confidence, r.split, r.document
        ])
    """
    rows: dict[_Row, list[Relationship]] = {}
    for head, leaving in transaction.run(statement, relations=list(relations)):
        for relation, tail, element_id, place, *stated in leaving:
            confidence, split, document = qualities(*stated)
            row = head, relation, tail, split, document
            rows.setdefault(row, []).append(Relationship(element_id, confidence, place))
    return rows


def merge_facts(
    transaction: Transaction, graph: Graph, nodes: list[str], stored: dict[_Row, list[Relationship]]
) -> tuple[Added, bool]:
    """Create, raise and fill in relationships. Give what was added, and whether any confidence was set."""
    given = edges_by_fact(graph)
    with_edges = (row for fact, (row, _) in enumerate(_rows(graph, nodes) if given else ()) if fact in given)
    merger = EdgeMerger.over(transaction, (each for row in with_edges for each in stored.get(row, ())))
    bare: dict[str, list[NewFact]] = defaultdict(list)
    edges: dict[str, list[NewEdge]] = defaultdict(list)
    updated: list[tuple[str, float | None]] = []
    new = raised = 0
    for fact, (row, confidence) in enumerate(_rows(graph, nodes)):
        there = stored.get(row, ())
        highest = max(each.confidence for each in there) if there else -1.0
        if confidence <= highest and fact not in given:
            continue
        new += not there
        raised += 0 <= highest < confidence
        truth = max(confidence, highest)
        head, relation, tail, split, document = row
        stated = head, tail, str(split), document or None, None if truth == 1 else truth
        ours = [each for each in there if each.ours]
        updated += [(each.element_id, stated[-1]) for each in ours if each.confidence != truth]
        created = merger.merge(_named(graph, fact), truth > 0, there, given[fact]) if fact in given else ()
        if created:
            edges[relation] += ((*stated, values) for values in created)
        elif confidence > highest and not ours:  # Someone else's is raised by one of ours beside it.
            bare[relation].append(stated)
    create_facts(transaction, bare)
    create_edges(transaction, edges)
    merger.write(transaction)
    for_each(transaction, updated, _SET_CONFIDENCE)
    return Added(facts=new, raised=raised, properties=merger.values, parallel=merger.parallel), bool(updated)


def _rows(graph: Graph, nodes: list[str]) -> Iterator[tuple[_Row, float]]:
    facts, splits, documents = graph.facts, list(Split), (*graph.documents, "")  # NO_DOCUMENT is the last.
    columns = (facts.head, facts.relation, facts.tail, facts.split, facts.document, facts.confidence)
    for head, relation, tail, split, document, confidence in zip(*(c.tolist() for c in columns), strict=True):
        yield (
            (nodes[head], graph.relations.ids[relation], nodes[tail], splits[split], documents[document]),
            confidence,
        )


def _named(graph: Graph, fact: int) -> str:
    facts, entities = graph.facts, graph.entities.ids
    ends = f"{entities[facts.head[fact]]!r}, {entities[facts.tail[fact]]!r}"
    return f"{graph.relations.ids[facts.relation[fact]]}({ends})"
