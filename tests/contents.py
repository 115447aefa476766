"""What a graph says, apart from how it is numbered."""

from datetime import date, datetime

from reasoner.graph import GraphBuilder, Split
from reasoner.graph.graph import edge_facts

AWKWARD = [
    *("007", "NA", "null", "1e5", '5"', '"quoted"', "a,b", "a;b", "50%", "%41", "back\\slash", "Zoë", "東京"),
    *("tab\there", "two\nlines", "cr\r", " padded ", "\ufeffmark", "nul\0", "\u2028", "# percent-encoded"),
    *("=1+1", "+cmd", "-x", "-5.2", "@sum", "head", "relation", "tail", "id", "label", "http://e.org/x"),
    "a,head,relation,tail,id,label",
]


def facts_of(graph):
    """Rows of head, relation, tail, confidence, split and document."""
    facts, entities, documents = graph.facts, graph.entities.ids, (*graph.documents, None)
    columns = facts.head, facts.relation, facts.tail, facts.confidence, facts.split, facts.document
    return {
        (
            entities[head],
            graph.relations.ids[relation],
            entities[tail],
            truth,
            str(Split(split)),
            documents[source],
        )
        for head, relation, tail, truth, split, source in zip(
            *(each.tolist() for each in columns), strict=True
        )
    }


def triples_of(graph):
    return {fact[:3] for fact in facts_of(graph)}


def types_of(graph):
    return {(graph.entities.ids[entity], graph.types.ids[each]) for entity, each in graph.typings}


def contents(graph):
    homes = ((*graph.documents, None)[each] for each in graph.homes)
    return {
        "facts": facts_of(graph),
        "types": types_of(graph),
        "homes": dict(zip(graph.entities, homes, strict=True)),
        "relations": set(graph.relations),
        "labels": (dict(graph.entities.labels), dict(graph.relations.labels)),
    }


def awkward_graph(random):
    """A graph with some of every feature, whose names are those that files find hardest."""
    builder, names = GraphBuilder(), random.sample(AWKWARD, random.randint(1, 8))

    def name():
        return random.choice(names)

    def perhaps():
        return name() if random.random() < 0.3 else None

    for _ in range(random.randint(0, 8)):
        confidence = random.choice([1.0, 1.0, 1.0, 0.0, random.random()])
        builder.add_fact(name(), name(), name(), confidence, random.choice(list(Split)), perhaps())
    for _ in range(random.randint(0, 3)):
        builder.add_entity(name(), perhaps(), perhaps())
        builder.add_relation(name(), perhaps())
        builder.add_type(name(), name())
    return builder.build()


def properties_of(graph):
    """The values of each entity that has any, and of each edge as a list for each fact, as `repr` shows them.

    Python takes 1 for 1.0 and for True, and `repr` does not. Parallel edges are in no particular order.
    """
    entities, documents = graph.entities.ids, (*graph.documents, None)

    def shown(record):
        return sorted((name, repr(value)) for name, value in record.items())

    found = {entities[owner]: shown(record) for owner, record in graph.properties.records().items()}
    for relation, edges in graph.edges.items():
        is_stored = edge_facts(graph, relation) >= 0
        for edge, record in edges.properties.records().items():
            head, tail, split, document = edges.rows[edge].tolist()
            if is_stored[edge]:
                fact = entities[head], relation, entities[tail], str(Split(split)), documents[document]
                found[fact] = sorted([*found.get(fact, ()), shown(record)])
    return found


def awkwardly_described(random):
    """A graph whose properties have the names and the values that tables find hardest."""
    names = [*AWKWARD, "", "name", "weight", "split", "negated", "head_name", "entity", "a:ID", "n:int"]
    names += ["n (text)", "source", "category", ":LABEL", "Unnamed: 0"]
    values = [*AWKWARD, "", '""', "2020-03-04", "true", "[1]", "biolink:x", -1e-05, 0.5, -7, 2**63 - 1]
    values += [["a;b", ""], ["2020-03-04"], [-1.0], date(1, 1, 1), datetime(2020, 3, 4), False]
    builder, entities = GraphBuilder(), random.sample(AWKWARD, 3)
    for _ in range(4):
        builder.add_fact(random.choice(entities), "r", entities[0])
    for name in random.sample(names, 4):
        for owners, add in (entities, builder.add_property), (range(4), builder.add_fact_property):
            add(name, [(each, random.choice(values)) for each in random.sample(owners, random.randint(1, 3))])
    return builder.build()
