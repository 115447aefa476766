"""Properties whose names and values the formats of graphs find hardest."""

from datetime import UTC, date, datetime

from reasoner.graph import GraphBuilder
from reasoner.graph.graph import edge_facts
from tests.contents import AWKWARD

NAMES = [
    *("label", "name", "title", "type", "types", "labels", "home", "id", "relation", "predicate", "key"),
    *("confidence", "probability", "split", "document", "negated", "reasoner_label", "relation_labels"),
    *("", "Unit Price", '<a b="c">&', "http://e.org/x", "50%", "東京", "two\nlines"),
]
VALUES = [
    *(
        True,
        0,
        0.5,
        1.0,
        1e-300,
        -(2**63),
        date(1, 1, 1),
        datetime(2020, 1, 1),
        datetime.max.replace(tzinfo=UTC),
    ),
    *("", " ", "\n indented\n", "true", "12", "2020-01-01", "[1, 2]", ":A:B", "]]>&amp;", "test"),
    *([1], [2, 1, 1], [1.0, 2.0], [False, True], [""], ["2020-01-01", "2020-01-02"], [0.5] * 100),
    *([datetime(2020, 1, 1, tzinfo=UTC)], [date(2020, 1, 1), date(2021, 1, 1)], ['"', "\\", "\0"]),
]


def graph_with_awkward_properties(random, texts=AWKWARD):
    builder, entities = GraphBuilder(), random.sample(texts, 3)
    for _ in range(4):
        builder.add_fact(random.choice(entities[:2]), "r", entities[1])
    builder.add_entity(entities[0], random.choice(texts))
    builder.add_type(entities[0], "T")
    for owners, add in (entities, builder.add_property), (range(4), builder.add_fact_property):
        for name in random.sample(NAMES, 8):
            drawn = random.choice([VALUES, texts, [random.choice(VALUES)]])
            add(name, [(each, random.choice(drawn)) for each in owners if random.random() < 0.7])
    return builder.build()


def values(graph):
    """The properties of each entity that has any."""
    return {graph.entities.ids[each]: record for each, record in graph.properties.records().items()}


def edge_values(graph):
    """The properties of each triple's edges, in order."""
    found, entities = {}, graph.entities.ids
    for relation, edges in graph.edges.items():
        for edge, record in sorted(edges.properties.records().items()):
            if edge_facts(graph, relation)[edge] >= 0:
                head, tail = edges.rows[edge, :2]
                found.setdefault((entities[head], relation, entities[tail]), []).append(record)
    return found
