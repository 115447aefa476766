"""A start from the graph's structure."""

from dataclasses import replace
from random import Random

import numpy as np

from reasoner.models.scorers import SpherE
from reasoner.models.training.spectral import start_spectrally
from tests.generators import graph_of

_RANDOM = Random(0)
# Each of six teams likes its own things.
GRAPH = graph_of(
    *((f"p{each}", "likes", f"t{each % 6 + 6 * _RANDOM.randrange(10)}") for each in [*range(180)] * 4)
)
TEAMS = np.array([int(name[1:]) % 6 for name in GRAPH.entities])
IS_THING = np.array([name[0] == "t" for name in GRAPH.entities])


def share_of_own_team(limit, left):
    """Among the best tails of each person that are not stored."""
    recipe = replace(SpherE.recipe_for("fast", 1000, 10_000, seconds=limit), dim=16)
    model = SpherE.seeded(len(GRAPH.entities), 2, recipe, 0)
    start_spectrally(model, GRAPH.adjacency, 0, left)
    people, things = np.flatnonzero(~IS_THING), np.flatnonzero(IS_THING)
    heads, tails = people.repeat(len(things)), np.tile(things, len(people))
    scores = np.where(
        GRAPH.adjacency.locate(0, heads, tails) < 0, model.score(heads, 0 * heads, tails), -np.inf
    )
    return (TEAMS[things[scores.reshape(len(people), -1).argmax(1)]] == TEAMS[people]).mean()


def test_before_a_short_run_a_model_already_tells_the_teams_apart():
    assert share_of_own_team(1, 1) > 2 / 6  # Chance is 1 / 6.


def test_a_long_run_starts_at_random_and_so_does_one_with_no_time_left():
    assert share_of_own_team(60, 60) == share_of_own_team(1, 0) < 2 / 6
