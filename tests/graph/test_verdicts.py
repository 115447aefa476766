from datetime import UTC, datetime
from itertools import product
from random import Random

import pytest

from reasoner.graph import Split
from reasoner.graph.verdicts import Verdict, Verdicts
from reasoner.workspace.digests import digest
from tests.contents import facts_of, triples_of
from tests.generators import random_graph

NOON = datetime(2026, 1, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize("seed", range(10))
def test_the_layer_is_what_its_definition_says_in_whatever_order_the_verdicts_came(seed):
    random = Random(seed)
    graph = random_graph(random, facts=40, splits=list(Split))
    possible = list(product(graph.entities, graph.relations, graph.entities))
    named = random.choices(sorted(triples_of(graph)), k=15) + random.sample(possible, 10)
    unknown = [("nobody", *possible[0][1:]), (possible[0][0], "nothing", possible[0][2])]
    given = [Verdict(*each, random.choice(["accepted", "rejected"]), NOON) for each in named + unknown]
    last = {each[:3]: each.verdict for each in given if each[:3] not in unknown}

    expected = {fact for fact in facts_of(graph) if fact[:3] not in last}
    for triple, verdict in last.items():
        seen = {(*triple, 1, *f[4:]) for f in facts_of(graph) if f[:3] == triple and f[4] != "test"}
        expected |= (
            seen if verdict == "accepted" and seen else {(*triple, verdict == "accepted", "train", None)}
        )
    verdicts = Verdicts(tuple(given))
    layered = verdicts.over(graph)
    assert (facts_of(layered), len(layered.facts)) == (expected, len(expected))
    assert verdicts.within(graph).rejected == {triple for triple in last if last[triple] == "rejected"}
    assert digest(Verdicts(tuple(reversed(list(verdicts)))).over(graph)) == digest(layered)
