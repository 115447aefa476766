from itertools import islice, pairwise
from random import Random

import networkx as nx
import pytest

from reasoner.graph.shortest_paths import MOST_COUNTED, ShortestPaths
from tests.generators import graph_of, random_graph


def test_the_paths_are_those_of_networkx_with_the_least_sum_of_degrees_first():
    random, counts = Random(0), set()
    for _ in range(200):
        graph = random_graph(random, entities=14, facts=random.randint(10, 40))
        facts, plain = graph.asserted().facts, nx.empty_graph(14)
        plain.add_edges_from(zip(facts.head.tolist(), facts.tail.tolist(), strict=True))
        ends = random.sample(range(14), 2)
        expected = sorted(nx.all_shortest_paths(plain, *ends)) if nx.has_path(plain, *ends) else []
        found = ShortestPaths(graph, *ends)
        assert sorted(found) == expected
        assert (found.count, found.length) == (len(expected), len(expected[0]) - 1 if expected else None)
        costs = [sum(len(plain[entity]) for entity in path) for path in found]
        assert costs == sorted(costs)
        counts.add(found.count)
    assert counts >= {0, 1, 2, 3}


@pytest.mark.parametrize("rungs", [30, 2000])
def test_paths_are_counted_without_being_listed(rungs):
    graph = graph_of(
        *((f"{at + up}", "r", f"{at}{way}") for at in range(rungs) for way in "ab" for up in (0, 1))
    )
    found = ShortestPaths(graph, *map(graph.entities.index, ("0", str(rungs))))
    assert (found.count, found.length) == (min(2**rungs, MOST_COUNTED), 2 * rungs)
    assert len({tuple(path) for path in islice(found, 5)}) == 5


def test_a_chain_of_100000_links_is_one_path():
    graph = graph_of(*((str(one), "next", str(other)) for one, other in pairwise(range(100_001))))
    assert list(ShortestPaths(graph, 0, 100_000)) == [list(range(100_001))]
