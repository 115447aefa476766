"""Every job, on graphs at the edge of what a graph can be."""

import pytest

from reasoner import Reasoner, ReasonerError
from reasoner.graph import GraphBuilder
from tests.generators import graph_of

RING = [(f"e{at}", "r", f"e{(at + step) % 150}") for at in range(150) for step in (1, 2, 3)]


def namesakes():
    builder = GraphBuilder()
    for head, relation, tail in RING:
        builder.add_fact(head, relation, tail)
        builder.add_entity(head, "Springfield")
    return builder.build()


GRAPHS = {
    "one fact": graph_of(("e0", "r", "e1")),
    "only self-loops": graph_of(*((f"e{at}", "r", f"e{at}") for at in range(30))),
    "a hub": graph_of(*(("e0", "r", f"e{at}") for at in range(1, 3000))),
    "a relation seen once": graph_of(*RING, ("e0", "once", "e5")),
    "entities with one label": namesakes(),
    "keywords as names": graph_of(*RING, ("and", "r", "r"), ("e0", "not", "exists"), ("e0", "r", "and")),
}


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_every_job_runs_and_stored_facts_stay_certain(graph, tmp_path):
    stored = graph.facts[(graph.facts.head == graph.entities.index("e0")) & (graph.facts.relation == 0)]
    with Reasoner.open(tmp_path) as kg:
        kg.load(graph)
        kg.train(dim=8, steps=10, fuse=False)
        kg.mine(rounds=1)
        answers = kg.ask("?x : r(e0, ?x)", top=0)
        assert {each.ids[0] for each in answers if each.score == 1} == {
            graph.entities.ids[at] for at in stored.tail
        }
        assert all(0 < each.score < 1 and each.evidence for each in kg.predict(top=3, timeout=1))


def test_an_empty_graph_gets_a_message_from_every_job(tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(graph_of())
        for job in (
            kg.train,
            kg.mine,
            kg.fuse,
            kg.predict,
            kg.bench_links,
            kg.bench_calibration,
            kg.bench_score,
            kg.bench_doubt,
            kg.doubt,
            kg.build_tensor,
        ):
            with pytest.raises(ReasonerError):
                job()
