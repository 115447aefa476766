"""Comparing what a store holds and answers with a graph in memory."""

from collections import defaultdict

from reasoner.grammar import resolve, unparse
from reasoner.graph import NO_DOCUMENT, GraphBuilder, Split
from reasoner.logic.known import known_answers
from tests.generators import random_query

AWKWARD = [
    *("a`b", "`", r"\u0060", r"x\u0060) DETACH DELETE n //", r"\\u0060", r"\u005Cu0060", "\\"),
    *("it's", '5"', "$hidden", "$(x)", "a b", "a\nb", "null", "NOT", "true", "007", "Entity", "ß🙂"),
]


def contents(graph):
    """All that a graph says, by identifier."""
    entities, facts = graph.entities.ids, graph.facts
    documents = dict(enumerate(graph.documents)) | {NO_DOCUMENT: None}
    columns = (facts.head, facts.relation, facts.tail, facts.confidence, facts.split, facts.document)
    rows = [
        (
            entities[head],
            graph.relations.ids[relation],
            entities[tail],
            confidence,
            split,
            documents[document],
        )
        for head, relation, tail, confidence, split, document in zip(
            *(c.tolist() for c in columns), strict=True
        )
    ]
    return {
        "facts": sorted(rows, key=repr),
        "entities": {
            name: (graph.entities.name(n), documents[graph.homes[n]]) for n, name in enumerate(entities)
        },
        "relations": {name: graph.relations.name(n) for n, name in enumerate(graph.relations)},
        "types": {(entities[entity], graph.types.ids[entity_type]) for entity, entity_type in graph.typings},
    }


def assert_random_formulas_agree(store, graph, random):
    for _ in range(50):
        typed, split = random_query(random, graph, depth=random.choice([1, 2, 3])), random.choice(list(Split))
        query = resolve(typed, graph)
        rows = known_answers(query, graph.up_to(split))
        expected = {tuple(graph.entities.ids[each] for each in row) for row in rows}
        assert store.answers(query, split) == expected, unparse(typed)


def furnished():
    builder = GraphBuilder()
    builder.add_fact("a", "r", "b")
    builder.add_fact("a", "r", "b", 0.1, Split.TEST)
    builder.add_fact("a", "r", "b", 0.0, Split.TRAIN, "news")
    builder.add_fact("b", "s", "b", 0.5, Split.VALID)
    builder.add_entity("a", "Ada", "news")
    builder.add_entity("alone")
    builder.add_relation("r", "knows")
    builder.add_relation("unused")
    builder.add_type("a", "Person")
    builder.add_type("a", "Author")
    return builder.build()


def with_values(entities=None, edges=()):
    """A graph from the values of each entity, and from facts that end in their edge's values."""
    builder = GraphBuilder()
    for entity, record in (entities or {}).items():
        for name, value in record.items():
            builder.add_property(name, [(entity, value)])
    for place, (*fact, record) in enumerate(edges):
        builder.add_fact(*fact)
        for name, value in record.items():
            builder.add_fact_property(name, [(place, value)])
    return builder.build()


def edges_of(graph):
    """The values of each fact's edges, in their order."""
    found, entities = defaultdict(list), graph.entities.ids
    for relation, edges in graph.edges.items():
        for edge, record in sorted(edges.properties.records().items()):
            head, tail, split, _ = edges.rows[edge].tolist()
            found[entities[head], relation, entities[tail], split].append(record)
    return found
