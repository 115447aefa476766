from collections import Counter, defaultdict
from random import Random

import pytest

from reasoner.errors import InputError
from reasoner.graph import GraphBuilder, Split
from reasoner.graph.path_counter import PathCounter
from reasoner.graph.paths import Link, PathRequest
from tests.generators import graph_of


def by_definition(rows, types, request):
    facts = {(h, r, t, d or "") for h, r, t, confidence, _, d in rows if confidence > 0 and h != t}
    targets = sorted((h, t, d) for h, r, t, d in facts if r == request.relation)
    if len(targets) > request.max_pairs:
        targets = [targets[i * len(targets) // request.max_pairs] for i in range(request.max_pairs)]

    def bodies(path, body, goal, usable, every):
        if path[-1] == goal:
            yield body
        elif len(body) < request.max_length and (
            not body or sum(path[-1] in (h, t) for h, _, t, _ in every) <= request.max_degree
        ):
            for h, r, t, _ in usable:
                for start, end, backwards in ((h, t, False), (t, h, True)):
                    if start == path[-1] and end not in path:
                        yield from bodies([*path, end], (*body, Link(r, backwards)), goal, usable, every)

    counts = defaultdict(Counter)
    for head, tail, document in targets:
        every = {fact for fact in facts if fact[3] == document}
        context = tuple(next((t for t in request.types if (e, t) in types), None) for e in (head, tail))
        for body in set(bodies([head], (), tail, every - {(head, request.relation, tail, document)}, every)):
            counts[context][body] += 1
    return {
        context: sorted(found.items(), key=lambda item: (-item[1], len(item[0]), item[0]))[
            : request.max_bodies
        ]
        for context, found in counts.items()
    }


@pytest.mark.parametrize("seed", range(40))
def test_counts_follow_the_definition_whatever_the_numbering(seed):
    random = Random(seed)
    documents = random.choice([[None], [None, "z", "d"]])
    rows = [
        (
            *(random.choice(names) for names in ("abcdefg", "rqs", "abcdefg")),
            random.choice([1, 1, 0.5, 0]),
            random.choice(list(Split)),
            random.choice(documents),
        )
        for _ in range(20 * len(documents))
    ]
    types = {(random.choice("abcdefg"), random.choice("ABC")) for _ in range(8)}
    builder = GraphBuilder()
    for row in rows:
        builder.add_fact(*row)
    for typing in sorted(types):
        builder.add_type(*typing)
    limits = [random.choice(each) for each in ([1, 2, 3, 4], [4, 99], [3, 99], [5, 999])]
    request = PathRequest("r", random.choice([(), ("B", "A")]), *limits)
    found = PathCounter(builder.build()).count(request)
    assert {context: list(each.items()) for context, each in found.items()} == by_definition(
        rows, types, request
    )


def test_a_fact_does_not_connect_its_own_pair():
    assert PathCounter(graph_of(("a", "r", "b"))).count(PathRequest("r")) == {}
    both_ways = graph_of(("a", "r", "b"), ("b", "r", "a"))
    assert PathCounter(both_ways).count(PathRequest("r")) == {(None, None): {(Link("r", True),): 2}}


def test_graphs_with_nothing_to_count_give_nothing():
    assert PathCounter(graph_of()).count(PathRequest("r")) == {}
    assert PathCounter(graph_of(("a", "r", "a"))).count(PathRequest("r")) == {}


def test_a_length_past_the_limit_is_refused():
    with pytest.raises(InputError, match="from 1 to 5"):
        PathRequest("r", max_length=6)
