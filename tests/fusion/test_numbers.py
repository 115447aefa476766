from datetime import date
from random import Random

import numpy as np
import pandas as pd
import pytest

from reasoner import Reasoner, read_graph
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.members.numbers import NumberMember
from reasoner.fusion.numbers import Ratio


def cinema(as_year=lambda year: date(year, 6, 1)):
    """Each film is directed by people of 30 to 45. Births are dates, and releases are years."""
    random = Random(0)
    born = {f"person{each}": random.randrange(1900, 1990) for each in range(200)}
    released = {f"film{each}": random.randrange(1935, 2020) for each in range(300)}
    able = {film: [each for each in born if 30 <= year - born[each] <= 45] for film, year in released.items()}
    facts = [
        (each, "directed", film)
        for film in released
        for each in random.sample(able[film], random.randint(1, 5))
    ]
    people = pd.DataFrame({"id": list(born), "born": list(map(as_year, born.values()))})
    return (
        facts,
        [people, pd.DataFrame({"id": list(released), "released": list(released.values())})],
        born,
        released,
    )


@pytest.fixture(scope="module")
def kg(tmp_path_factory):
    facts, tables, *_ = cinema()
    with Reasoner.open(tmp_path_factory.mktemp("cinema")) as opened:
        opened.load(facts, properties=tables)
        opened.train("complex", dim=16, steps=20, fuse=False)
        assert opened.fuse().gains["numbers"] > 0.5
        yield opened


def test_a_ratio_is_high_where_facts_are_commoner_than_chance_and_finds_nothing_in_noise():
    random = np.random.default_rng(0)
    ratio = Ratio.of(random.uniform(0, 1, 2000), random.uniform(-3, 1, 6000))
    assert ratio(np.array([0.5]))[0] == pytest.approx(np.log(4), abs=0.3)
    assert ratio(np.array([-2.0]))[0] < -4
    assert Ratio.of(random.normal(size=200), random.normal(size=600)).information < 0.02


@pytest.mark.parametrize("as_year", [int, lambda year: date(year, 1, 2)])
def test_a_gap_of_the_wrong_sign_has_no_precedent_from_either_end(as_year):
    facts, tables, born, released = cinema(as_year)
    graph = read_graph(facts, properties=tables)
    features = FeatureSet(graph, [NumberMember(graph)])
    people, films = map(graph.entities.indices, (born, released))
    ages = np.array([*released.values()]) - np.array([*born.values()])[:, None]
    forwards = features.compute(np.zeros_like(people), people).pairs[:, :, films]
    backwards = features.compute(np.ones_like(films), films).pairs[:, :, people].T
    for _, gap, order in (forwards.swapaxes(0, 1), backwards.swapaxes(0, 1)):
        assert np.allclose(order[ages < 0], -2 * np.log(len(facts)))
        assert not order[ages > 0].any()
        assert gap[(ages > 32) & (ages < 43)].min() > 1 > -1 > gap[(ages < 20) & (abs(ages) > 1)].max()


def test_nobody_is_predicted_to_direct_a_film_before_their_birth(kg):
    _, _, born, released = cinema()
    ages = [released[each.tail] - born[each.head] for each in kg.predict(relation="directed", top=200)]
    assert len(ages) == 200
    assert 25 <= min(ages) <= max(ages) <= 50


def test_an_entity_with_no_fact_is_placed_by_its_numbers_as_they_now_are(kg):
    released = cinema()[3]
    for year in (1910, 1970):
        kg.load(properties=pd.DataFrame({"id": ["newcomer"], "born": [date(year, 1, 1)]}))
        films = [each.ids[0] for each in kg.ask("?x : directed(newcomer, ?x)", top=5)]
        assert all(28 <= released[each] - year <= 47 for each in films)
        assert len(films) == 5


def test_a_tensor_that_was_built_ahead_is_not_used_once_a_number_has_changed(kg):
    before = kg.build_tensor()
    kg.load(properties=pd.DataFrame({"id": ["person0"], "born": [date(1800, 1, 1)]}))
    assert kg.build_tensor() != before


def test_numbers_can_be_left_out_by_name(kg):
    assert kg.fuse(without=["numbers"], name="blind", minutes=0.01).signals == ()
    kg.drop("blind")


def test_numbers_that_tell_nothing_are_dropped_and_never_read_by_a_query(tmp_path, monkeypatch):
    facts, _, born, released = cinema()
    with Reasoner.open(tmp_path) as kg:
        kg.load(facts, properties=pd.DataFrame({"id": [*born, *released], "version": 1}))
        kg.train("complex", dim=16, steps=20, fuse=False)
        fitted = kg.fuse()
        assert (fitted.signals, fitted.gains["numbers"]) == ((), 0)
        monkeypatch.setattr(NumberMember, "__init__", None)
        assert not kg.ask("?x : directed(person0, ?x)", top=30)[-1].known
