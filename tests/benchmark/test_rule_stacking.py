"""Stacking on DWIE, on planted documents."""

import json
import random
from functools import partial

import numpy as np
import pytest

from reasoner.benchmark.rules.completion import complete
from reasoner.benchmark.rules.corpus import Corpus, stating, union
from reasoner.benchmark.rules.f1 import scores_of, triples
from reasoner.benchmark.rules.learners import RuleLearner
from reasoner.benchmark.rules.method import Learned
from reasoner.benchmark.rules.stacking import Stacking
from reasoner.benchmark.rules.stacking.mentions import Mentions
from reasoner.benchmark.rules.stacking.prior import Prior
from reasoner.benchmark.rules.stacking.tallies import best_other, tally
from reasoner.errors import InputError
from reasoner.graph import Split
from reasoner.rules import MiningOptions

SPLITS = ["train"] * 60 + ["dev"] * 15 + ["test"] * 15
PEOPLE, PLACES = range(4), range(4, 8)


def write(folder, name, homes):
    """Each person is a citizen of one place, which is mentioned right after them. No name recurs."""
    begins = {person: 200 * person for person in PEOPLE}
    begins |= {place: begins[person] + 10 for person, place in enumerate(homes)}
    document = {
        "id": name,
        "tags": [],
        "mentions": [{"concept": each, "begin": begin, "end": begin + 5} for each, begin in begins.items()],
        "concepts": [
            {"concept": each, "tags": ["type::person" if each in PEOPLE else "type::location"]}
            for each in begins
        ],
        "relations": [{"s": person, "p": "citizen_of", "o": place} for person, place in enumerate(homes)],
    }
    (folder / f"{name}.json").write_text(json.dumps(document))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("dwie"), random.Random(0)
    for number in range(len(SPLITS)):
        write(folder, f"DW_{number}", draw.sample(PLACES, 4))
    (folder / "split.tsv").write_text("".join(f"DW_{n}\t{split}\n" for n, split in enumerate(SPLITS)))
    return Corpus(folder)


def by_heart(graph, options):
    """A learner that is sure of its training facts, and else finds every person and place alike."""
    train = graph.only(Split.TRAIN)

    def predict(given):
        people, places = (given.members(each) for each in ("person", "location"))
        people &= np.isin(given.homes, given.facts.document)
        heads, tails = (people[:, None] & places & (given.homes[:, None] == given.homes)).nonzero()
        guesses = stating(given, heads, 0 * heads, tails, 0.1)
        return union(given, [guesses, train.select(people[train.facts.head])])

    return Learned(predict)


STACKING = Stacking(RuleLearner(MiningOptions(), by_heart))


def test_groups_are_summed_and_a_row_is_not_its_own_rival():
    groups, scores, wanted = np.array([7, 7, 3]), np.array([0.5, 0.25, 1]), np.array([7, 7, 7, 3, 9])
    assert tally(groups, wanted, scores).tolist() == [0.75, 0.75, 0.75, 1, 0]
    assert best_other(groups, wanted, scores, np.array([0.5, 0.25, 0, 1, 0])).tolist() == [
        0.25,
        0.5,
        0.5,
        0,
        0,
    ]


def test_stacking_finds_what_the_rules_miss_and_is_not_misled_by_their_training_facts(corpus):
    """One fact in four is hidden, and it joins the only person and the only place that have none."""
    f1 = partial(complete, graph=corpus.graph, golden=[], seed=0)
    assert f1(STACKING.rules.completer(corpus, 0)).f1.micro < 0.2
    assert f1(STACKING.completer(corpus, 0)).f1.micro == 1


def test_refinement_adds_facts_that_no_path_leads_to_from_where_entities_are_mentioned(corpus):
    dev, test = (corpus.graph.only(split) for split in (Split.VALID, Split.TEST))
    read_dev, read_test = (each.select(each.facts.head % 8 < 2) for each in (dev, test))
    scores = scores_of(STACKING.refiner(corpus, 0)(read_dev, dev)(read_test))
    assert {fact for fact, score in scores.items() if score > 0.5} == triples(test)


def test_a_train_fact_is_no_precedent_for_itself(corpus):
    """With no name recurring, the names of a train fact must look like those of any other."""
    train, dev = (corpus.graph.only(split) for split in (Split.TRAIN, Split.VALID))
    prior = Prior(train, Mentions.read(corpus), 0)
    seen, unseen = (np.unique(prior.clues(each).matrix()[:, -6:], axis=0) for each in (train, dev))
    assert seen.tolist() == unseen.tolist()


def test_an_offset_that_is_no_number_is_refused(tmp_path):
    write(tmp_path, "DW_1", PLACES)
    path = tmp_path / "DW_1.json"
    path.write_text(path.read_text().replace('"begin": 0', '"begin": "first"'))
    with pytest.raises(InputError, match="whole numbers"):
        Mentions.read(Corpus(tmp_path))
