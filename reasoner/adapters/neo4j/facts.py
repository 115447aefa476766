"""Merging facts into relationships: one for each edge of a row, or a bare one if the row has no edges."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reasoner.adapters.neo4j.changes.addition import ABSENT, NewRelationships
from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import Values, View
from reasoner.adapters.neo4j.properties.merging import EdgeMerger, Relationship, edges_by_fact
from reasoner.adapters.neo4j.stored import THEIRS, find_relationships
from reasoner.adapters.store import Added
from reasoner.graph import NO_DOCUMENT, Graph
from reasoner.graph.arrays import Floats, Ints, locate_rows


class MergedFacts(NamedTuple):
    added: Added
    created: list[NewRelationships]
    changed: list[tuple[int, Values]]
    """The values that stored relationships are given."""


class _Stored(NamedTuple):
    """The relationships that state some of a graph's facts."""

    fact: Ints
    number: Ints
    confidence: Floats
    place: Ints


def merge_facts(transaction: Transaction, view: View, graph: Graph, nodes: Ints) -> MergedFacts:
    """The relationships to create, raise and fill in. `nodes` has the number of each entity's node."""
    facts, given, stored = graph.facts, edges_by_fact(graph), _stored(transaction, view, graph, nodes)
    highest = np.full(len(facts), -1.0)
    np.maximum.at(highest, stored.fact, stored.confidence)
    new, truths = highest < 0, np.maximum(facts.confidence, highest)
    raised = ~new & (highest < facts.confidence)
    intricate = raised.copy()
    intricate[list(given)] = True
    stating = defaultdict(list)
    for fact, number, confidence, place in zip(
        *(column[intricate[stored.fact]].tolist() for column in stored), strict=True
    ):
        stating[fact].append(Relationship(number, confidence, None if place == THEIRS else place))
    merger = EdgeMerger.over(transaction, (each for fact in given for each in stating.get(fact, ())))
    bare, edges, values, changed = new & ~intricate, list[int](), list[Values](), list[tuple[int, Values]]()
    for fact, truth in zip(np.flatnonzero(intricate).tolist(), truths[intricate].tolist(), strict=True):
        there = stating.get(fact, ())
        ours = [each for each in there if each.ours]
        aligned = {"confidence": None if truth == 1 else truth}
        changed += [(each.number, aligned) for each in ours if each.confidence != truth]
        created = merger.merge(_named(graph, fact), truth > 0, there, given[fact]) if fact in given else ()
        edges += [fact] * len(created)
        values += created
        # Someone else's is raised by one of ours beside it.
        bare[fact] = not created and not ours and truth > highest[fact]
    facts = replace(facts, confidence=truths)
    return MergedFacts(
        Added(
            facts=int(new.sum()), raised=int(raised.sum()), properties=merger.values, parallel=merger.parallel
        ),
        [NewRelationships(facts[bare]), NewRelationships(facts[np.array(edges, np.int64)], values)],
        changed + merger.filled,
    )


def _stored(transaction: Transaction, view: View, graph: Graph, nodes: Ints) -> _Stored:
    rows = np.flatnonzero((nodes[graph.facts.head] != ABSENT) & (nodes[graph.facts.tail] != ABSENT))
    facts = graph.facts[rows]
    heads, tails = nodes[facts.head], nodes[facts.tail]
    found = find_relationships(transaction, view, graph.relations, heads)
    sources = {name: number for number, name in enumerate(graph.documents)} | {"": NO_DOCUMENT}
    document = np.array([sources.get(name, len(sources)) for name in found.documents], np.int64)
    fact = locate_rows(
        [heads, facts.relation, tails, facts.split, facts.document],
        [found.head, found.relation, found.tail, found.split, document[found.document]],
    )
    given = fact >= 0
    return _Stored(rows[fact[given]], found.number[given], found.confidence[given], found.place[given])


def _named(graph: Graph, fact: int) -> str:
    facts, entities = graph.facts, graph.entities.ids
    ends = f"{entities[facts.head[fact]]!r}, {entities[facts.tail[fact]]!r}"
    return f"{graph.relations.ids[facts.relation[fact]]}({ends})"
