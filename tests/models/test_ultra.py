import pickle
from dataclasses import replace
from itertools import product
from random import Random

import networkx as nx
import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from reasoner import read_graph
from reasoner.errors import InputError
from reasoner.gpu.devices import HOST
from reasoner.graph.arrays import owners
from reasoner.models.training.run import Run
from reasoner.models.ultra.batches import draw_batch
from reasoner.models.ultra.checkpoints import read_checkpoint
from reasoner.models.ultra.graphs import entity_graph, relation_graph
from reasoner.models.ultra.network import NetworkRecipe, Ultra
from reasoner.models.ultra.scorer import NetworkScorer
from reasoner.models.ultra.subgraphs import OUTSIDE, Subgraphs
from reasoner.models.ultra.trainer import NetworkTrainer
from reasoner.progress import silent
from tests.generators import EXAMPLE, families, graph_of

SMALL = NetworkRecipe(dim=16, layers=3, rate=0.01, training_reach=16, reach=16)


def scrambled(seed, entities=12, facts=30):
    random = Random(seed)
    triples = {
        (random.randrange(entities), random.choice("rst"), random.randrange(entities)) for _ in range(facts)
    }
    return graph_of(*((f"e{head}", relation, f"e{tail}") for head, relation, tail in sorted(triples)))


def directed_facts(graph):
    facts = graph.adjacency
    return list(zip(facts.heads.tolist(), facts.relations.tolist(), facts.tails.tolist(), strict=True))


def relation_edges(graph):
    facts, count = directed_facts(graph), 2 * len(graph.relations)
    heads, tails = (
        [{fact[end] for fact in facts if fact[1] == each} for each in range(count)] for end in (0, 2)
    )
    kinds = (heads, heads), (tails, tails), (heads, tails), (tails, heads)
    pairs = product(range(count), enumerate(kinds), range(count))
    return [(a, kind, b) for a, (kind, (first, second)), b in pairs if first[a] & second[b]]


def by_the_paper(tensors, graph, head, relation):
    """One edge at a time, from the published names of the weights."""

    def linear(name, values):
        return values @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def mlp(name, values):
        return linear(f"{name}.2", np.maximum(linear(f"{name}.0", values), 0))

    def network(model, edges, boundary, vectors):
        states = boundary
        for name in (f"{model}_model.layers.{each}" for each in range(6)):
            messages, table = boundary.copy(), vectors(name)
            for receiver, kind, source in edges:
                messages[receiver] += states[source] * table[kind]
            mapped = linear(f"{name}.linear", np.hstack([states, messages]))
            normed = (mapped - mapped.mean(1, keepdims=True)) / np.sqrt(mapped.var(1, keepdims=True) + 1e-5)
            normed = normed * tensors[f"{name}.layer_norm.weight"] + tensors[f"{name}.layer_norm.bias"]
            states = states + np.maximum(normed, 0)
        return states

    seeds, start = np.zeros((2 * len(graph.relations), 64)), np.zeros((len(graph.entities), 64))
    seeds[relation - relation % 2] = 1
    z = network("relation", relation_edges(graph), seeds, lambda name: tensors[f"{name}.relation.weight"])
    start[head] = z[relation]
    last = network("entity", directed_facts(graph), start, lambda name: mlp(f"{name}.relation_projection", z))
    return mlp("entity_model.mlp", np.hstack([last, np.tile(z[relation], (len(last), 1))]))[:, 0]


def pretrained(weights, graph, device=HOST, **recipe):
    network = read_checkpoint(weights)[0].for_relations(np.full(len(graph.relations), -1))
    return NetworkScorer(Ultra(replace(network.recipe, **recipe), network.weights).on(device), graph)


@pytest.mark.parametrize("seed", range(3))
def test_scores_are_the_papers_on_the_host_and_by_the_plain_formula(seed, weights, device):
    graph, heads, relations = scrambled(seed), np.array([0, 5, 5]), np.array([0, 3, 4])
    wanted = [by_the_paper(load_file(weights), graph, *query) for query in zip(heads, relations, strict=True)]
    for where in (HOST, device):
        np.testing.assert_allclose(
            pretrained(weights, graph, where).scores(heads, relations), wanted, atol=2e-3
        )


@pytest.mark.parametrize("seed", range(5))
def test_relations_are_joined_where_they_share_an_entity(seed):
    edges = relation_graph(graph := scrambled(seed, entities=30, facts=8))
    found = zip(owners(edges.offsets).tolist(), edges.kinds.tolist(), edges.sources.tolist(), strict=True)
    assert list(found) == relation_edges(graph)


def test_both_formats_give_the_same_weights_and_tell_what_they_saw(weights, tmp_path):
    (first, words), (second, same) = read_checkpoint(weights), read_checkpoint(weights.with_suffix(".pth"))
    assert all(np.array_equal(each, second.weights[name]) for name, each in first.weights.items())
    assert words == same == "the weights ultra_3g (pretrained on FB15k-237, WN18RR and CoDEx-M)"
    save_file({name: 2 * each for name, each in load_file(weights).items()}, tmp_path / weights.name)
    assert "facts that are not known" in read_checkpoint(tmp_path / weights.name)[1]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_file_of_anything_else_is_refused_and_no_code_in_it_runs(tmp_path):
    torch.save({"model": Trap(tmp_path / "sprung")}, tmp_path / "trap.pth")
    torch.save([1, 2], tmp_path / "list.pth")
    (tmp_path / "plain.pth").write_bytes(pickle.dumps(Trap(tmp_path / "sprung")))
    (tmp_path / "empty.pth").touch()
    save_file({"other": np.zeros(1)}, tmp_path / "other.safetensors")
    for path in [*tmp_path.iterdir()]:
        with pytest.raises(InputError, match="ULTRA's weights"):
            read_checkpoint(path)
    with pytest.raises(InputError, match="No such file"):
        read_checkpoint(tmp_path / "sprung")


def test_a_subgraph_holds_most_of_what_personalised_pagerank_could_put_in_it():
    graph, shares = read_graph(EXAMPLE), []
    walked = nx.MultiDiGraph([(head, tail) for head, _, tail in directed_facts(graph)])
    around = Subgraphs.around(entity_graph(graph), seeds := np.arange(0, 1300, 130)[:, None], 50)
    for (seed,), inside in zip(seeds.tolist(), np.split(around.entities, around.starts[1:-1]), strict=True):
        assert (inside[0], inside[-1], len(set(inside))) == (seed, OUTSIDE, len(inside))
        assert len(inside) <= 51
        ranks = nx.pagerank(walked, personalization={seed: 1})
        shares.append(sum(map(ranks.get, inside[:-1])) / sum(sorted(ranks.values())[-50:]))
    assert min(shares) > 0.9


@pytest.mark.parametrize("reach", [3, 8, 100])
@pytest.mark.parametrize("seed", range(4))
def test_a_fact_that_is_learned_from_leaves_no_trace_in_its_subgraph(seed, reach):
    graph = scrambled(seed, entities=20, facts=40)
    for head, relation, tail in directed_facts(graph)[::7]:
        ends = (tail, head) if relation % 2 else (head, tail)
        facts = graph.facts
        lacking = graph.select(
            (facts.head != ends[0]) | (facts.relation != relation // 2) | (facts.tail != ends[1])
        )
        hiding = Subgraphs.around(
            entity_graph(graph), np.array([[head]]), reach, np.array([[head, relation, tail]])
        )
        wanted = Subgraphs.around(entity_graph(lacking), np.array([[head]]), reach)
        for own, theirs in zip(
            (hiding.entities, *hiding.edges.arrays), (wanted.entities, *wanted.edges.arrays), strict=True
        ):
            np.testing.assert_array_equal(own, theirs)


def test_an_entity_of_a_subgraph_keeps_its_inner_edges_and_a_count_of_the_others():
    graph = scrambled(0, entities=40, facts=150)
    around, facts = Subgraphs.around(entity_graph(graph), np.array([[0], [7]]), 9), directed_facts(graph)
    entities, edges = around.entities, around.edges
    for first, last in zip(around.starts, around.starts[1:], strict=False):
        inside, own = set(entities[first : last - 1]), slice(*edges.offsets[[first, last]])
        assert first <= edges.sources[own].min() <= edges.sources[own].max() < last
        ends = entities[owners(edges.offsets)[own]], edges.kinds[own], entities[edges.sources[own]]
        found = np.stack(ends, 1).repeat(edges.weights[own].astype(int), 0).tolist()
        wanted = [[u, kind, v if v in inside else OUTSIDE] for u, kind, v in facts if u in inside]
        assert sorted(found) == sorted(wanted)


def test_entities_beyond_a_subgraph_share_one_low_score_however_they_are_asked_for(weights):
    graph, query = read_graph(EXAMPLE), (np.array([3, 900]), np.array([0, 3]))
    scorer, some = pretrained(weights, graph, reach=40), np.arange(0, 1359, 3)
    whole = scorer.scores(*query)
    assert [np.sum(row == np.median(row)) for row in whole] == [1359 - 40] * 2
    assert (whole.max(1) > np.median(whole, 1) + 5).all()
    np.testing.assert_array_equal(scorer.scores(*query, some), whole[:, some])
    rows, best = scorer.best(*query, 1)
    np.testing.assert_array_equal(whole[rows, best], whole.max(1))


def test_a_batch_ranks_each_answer_against_all_but_the_other_stored_ones():
    graph = scrambled(1, entities=10, facts=60)
    batch, facts = draw_batch(graph, SMALL, np.random.default_rng(0)), set(directed_facts(graph))
    entities = batch.around.entities
    for anchor, group, rivals, answer in zip(
        batch.anchors, batch.groups, batch.rivals, batch.answers, strict=True
    ):
        stored = {
            tail for head, kind, tail in facts if (head, kind) == (entities[anchor], batch.relations[group])
        }
        assert set(entities[rivals[rivals >= 0]]) == {*range(10), OUTSIDE} - stored | {
            entities[rivals[answer]]
        }
        assert entities[rivals[answer]] in stored


def test_from_scratch_it_learns_a_rule_that_holds_among_strangers_and_shows_its_path(device):
    train, valid = graph_of(*families(30)), graph_of(*families(30)[::9])
    valid = valid.renumbered(train.entities.ids, train.relations.ids)
    trainer = NetworkTrainer(
        Ultra.seeded(SMALL, 4, 0), SMALL, train.without(valid), valid, Run(0, 0, 120), device
    )
    trainer.train("", silent)

    facts = families(10, "stranger", seed=1)
    root, _, young = hidden = next(fact for fact in reversed(facts) if fact[1] == "grandparent")
    graph = graph_of(*(fact for fact in facts if fact != hidden))
    scorer, (tail, head) = NetworkScorer(trainer.best, graph), map(graph.entities.index, (root, young))
    assert scorer.scores(np.array([head]), np.array([3])).argmax() == tail
    path, middle = scorer.paths(3, head, tail)[0], young.rpartition("_")[0]
    assert [(step.head, step.relation, step.tail) for step in path] == [
        (middle, "parent", young),
        (root, "parent", middle),
    ]
    assert scorer.paths(3, head, 0) == []
