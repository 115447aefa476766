from random import Random

from reasoner.grammar import parse, resolve
from reasoner.graph import GraphBuilder
from reasoner.logic.constraints.suggestions import suggestions
from reasoner.logic.known import known_answers
from tests.generators import graph_of


def suggested(graph, saved=(), taken=(), hidden=()):
    return list(suggestions(graph, [resolve(parse(each), graph) for each in saved], taken, hidden))


def untidy(random, size=60):
    """Trees read either way, and three types, with a few stray facts and members."""
    builder = GraphBuilder()
    for relation, way in ("up", 1), ('a "way" down', -1):
        links = [(each, random.randrange(each)) for each in range(1, size)]
        links += [random.choices(range(random.choice([3, size])), k=2) for _ in range(random.randint(0, 4))]
        for link in links:
            head, tail = map(str, link[::way])
            builder.add_fact(head, relation, tail, random.choice([1, 1, 1, 1, 1, 0.5, 0]))
    for entity in [*range(size), *random.sample(range(size), 3)]:
        builder.add_type(str(entity), random.choice(["A", "B", "not"]))
    return builder.build()


def test_the_exceptions_are_the_answers_of_the_query():
    random, seen = Random(0), set()
    for _ in range(12):
        graph = untidy(random)
        for each in suggested(graph):
            answers = sorted(known_answers(resolve(parse(each.query), graph), graph))
            assert each.exceptions == tuple(graph.entities.ids[entity] for (entity,) in answers), each.query
            assert len(each.exceptions) * 10 <= each.support >= 10
            seen |= {each.kind} if each.exceptions else set()
    assert seen == {"functional", "inverse functional", "irreflexive", "acyclic", "disjoint"}


def test_nothing_is_suggested_that_holds_for_nothing_or_on_little_support():
    people = [f"p{each}" for each in range(40)]
    graph = graph_of(
        *((each, "born_in", f"city{place % 5}") for place, each in enumerate(people)),
        *((each, "lives_on", "Earth") for each in people),
        *((each, "rules", f"city{place}") for place, each in enumerate(people[:4])),
    )
    assert [(each.name, each.support) for each in suggested(graph)] == [("born_in_functional", 40)]


def test_many_types_give_few_pairs_and_crowd_out_no_other_kind():
    builder = GraphBuilder()
    for each in range(2000):
        builder.add_type(str(each), f"T{each % 40}")
    builder.add_type("0", "T7")
    for each in range(12):
        builder.add_fact(str(each), "in", str(100 + each % 2))
    for each in range(2000, 2600):
        builder.add_type(str(each), "Many")
    builder.add_type("1", "Many")
    first, second, *rest = suggested(builder.build())
    assert (first.query, first.exceptions) == ("?x : Many(?x) and T1(?x)", ("1",))
    assert (second.kind, len(rest)) == ("functional", 39)


def test_what_is_saved_in_other_words_is_left_out_and_no_name_is_taken_twice():
    graph = graph_of(*((str(each), name, str(each // 2)) for each in range(40) for name in ("a/r", "b/r")))
    saved = ['?p, ?u : ?v != ?u and "a/r"(?p, ?u) and "a/r"(?p, ?v)', ': "a/r"+(?y, ?y)']
    found = suggested(graph, saved, taken={"r_acyclic"})
    assert sorted(each.name for each in found) == ["r_acyclic_2", "r_functional", "r_irreflexive"]
    assert all('"b/r"' in each.query for each in found)
    assert suggested(graph, saved, hidden={"b/r"}) == []
    assert len({each.name for each in suggested(graph)}) == 6
