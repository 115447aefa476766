"""Queries that show the language on the graph at hand. Each has known answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from threading import Condition
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from reasoner.grammar import quote
from reasoner.grammar.printing import literal
from reasoner.graph import Graph, Ints, directed, inverse
from reasoner.graph.arrays import owners, ranks_within
from reasoner.graph.properties import Family
from reasoner.logic.results.wording import as_verb, spoken
from reasoner.pipelines.exploring.entities import degrees_of
from reasoner.pipelines.exploring.schema import schema_of, sources, term

_RELATIONS, _SHORT = 8, 30
_FEW = range(3, 16)  # The known answers of a good example.
_FOLLOWED = 100


@dataclass(frozen=True)
class Example:
    title: str
    """What it shows of the language."""
    question: str
    """The query in words."""
    query: str


@dataclass(frozen=True)
class _Hop:
    """A directed relation from an entity or a variable to a variable."""

    relation: int
    source: int | str
    target: str = "?x"


@cached(WeakKeyDictionary(), key=lambda graph: graph, condition=Condition())
def examples_of(graph: Graph) -> list[Example]:
    commonest = [graph.relations.index(each.id) for each in schema_of(graph).relations[:_RELATIONS]]
    found: dict[str, Example] = {}
    for relation in sorted(commonest, key=lambda each: _aptness(graph, each), reverse=True):
        for way in (directed(relation), directed(relation, backwards=True)):
            for example in _starting_with(graph, way):
                found.setdefault(example.title, example)
    return [*found.values(), *_on_values(graph)]


def _aptness(graph: Graph, relation: int) -> tuple[bool, bool]:
    """Whether its name is short, and whether it has many facts at both ends, and so likely lacks some."""
    span = graph.asserted().adjacency.span(directed(relation))
    ends = (sources(graph, directed(relation, backwards)).sum() for backwards in (False, True))
    return len(graph.relations.name(relation)) <= _SHORT, bool(span.stop - span.start > 1.5 * max(ends))


def _starting_with(graph: Graph, relation: int) -> Iterator[Example]:
    facts, heads = graph.asserted().adjacency, np.flatnonzero(sources(graph, relation))
    is_few = np.isin(facts.degrees(relation, heads), _FEW)
    anchor = int(heads[np.lexsort((degrees_of(graph)[heads], is_few))[-1]])
    first, middle = _Hop(relation, anchor), facts.tails[facts.leaving(relation, np.array([anchor]))[1]]
    yield _example(graph, "Follow a relation", first)

    ways, ends = _leaving(graph, middle[:_FOLLOWED])
    if len(onward := ways[ways // 2 != relation // 2]):
        second = _Hop(int(np.bincount(onward).argmax()), "?y")
        yield _example(graph, "Take two steps", _Hop(relation, anchor, "?y"), second)
    pairs, counts = np.unique(np.stack([ways, ends], 1), axis=0, return_counts=True)
    scores = (counts < len(middle)) * (counts + len(middle) * (pairs[:, 0] // 2 != relation // 2))
    if scores.any():
        way, end = pairs[scores.argmax()].tolist()
        yield _example(graph, "Meet two conditions", first, _Hop(inverse(way), end))
        yield _example(graph, "Leave some out", first, _Hop(inverse(way), end), negated=True)
    if len(middle) > 1:
        formula, words = _written(graph, _Hop(relation, "?x", "?y"))
        question = f"For each x, how many y are there such that {words}?"
        yield Example("Count and rank", question, f"?x, count(?y) as n : {formula} order by n desc")


def _leaving(graph: Graph, entities: Ints) -> tuple[Ints, Ints]:
    """The directed relations and the ends of some of the facts of each."""
    facts, ways = graph.asserted().adjacency, np.arange(2 * len(graph.relations)).repeat(len(entities))
    offsets, edges = facts.leaving(ways, np.resize(entities, len(ways)))
    rows = owners(offsets)
    kept = ranks_within(rows) < _FOLLOWED
    return ways[rows[kept]], facts.tails[edges[kept]]


def _example(graph: Graph, title: str, *hops: _Hop, negated: bool = False) -> Example:
    formulas, words = zip(*(_written(graph, each) for each in hops), strict=True)
    question = f"Find each x such that {(', unless ' if negated else ', and ').join(words)}."
    return Example(title, question, f"?x : {(' and not ' if negated else ' and ').join(formulas)}")


def _written(graph: Graph, hop: _Hop) -> tuple[str, str]:
    """As an atom, and in words."""
    ends = [hop.source, hop.target][:: -1 if hop.relation % 2 else 1]
    terms = (each if isinstance(each, str) else term(graph.entities, each) for each in ends)
    head, tail = (each[1:] if isinstance(each, str) else graph.entities.name(each) for each in ends)
    atom = f"{term(graph.relations, hop.relation // 2)}({', '.join(terms)})"
    return atom, f"{head} {as_verb(graph.relations.name(hop.relation // 2))} {tail}"


def _on_values(graph: Graph) -> Iterator[Example]:
    """With the number or date that the most entities have."""
    ordered = [
        (each.count, name, each)
        for name in graph.properties
        for each in graph.properties.summaries(name)
        if each.kind.family in (Family.NUMBER, Family.TIME) and each.low != each.high and each.low is not None
    ]
    if ordered:
        _, name, summary = max(ordered, key=lambda each: each[0])
        read, least = f"?x.{quote(name)}", literal(summary.low or 0)
        question = f"Find each x whose {spoken(name)} is above {least}, from the highest down."
        yield Example("Filter and sort", question, f"?x, {read} : {read} > {least} order by {read} desc")
