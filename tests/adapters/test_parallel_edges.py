from datetime import UTC, date, datetime
from itertools import permutations
from random import Random

import pytest

from reasoner.adapters.parallel_edges import counterparts


def random_records(random, most):
    """Few names and few values, so that edges often agree."""
    names = "abc"[: random.randint(1, 3)]
    return [
        {name: random.randint(0, 1) for name in random.sample(names, random.randint(1, len(names)))}
        for _ in range(random.randint(0, most))
    ]


def worth(stored, given, places):
    """The edges that add nothing, and all that are matched. A match that disagrees is worth least."""
    pairs = [(stored[place], edge) for place, edge in zip(places, given, strict=True) if place is not None]
    if any(old[name] != new[name] for old, new in pairs for name in old.keys() & new.keys()):
        return (-1,)
    return sum(new.items() <= old.items() for old, new in pairs), len(pairs)


@pytest.mark.parametrize(
    ("stored", "given", "agree"),
    [
        (1, 1.0, True),
        ([1, 2], [1.0, 2.0], True),
        (date(2020, 1, 2), datetime(2020, 1, 2), True),
        (datetime(2020, 1, 2, 3), datetime(2020, 1, 2, 3, tzinfo=UTC), True),
        (date(2020, 1, 2), datetime(2020, 1, 2, 3), False),
        (1, True, False),
        ([0], [False], False),
        (1, "1", False),
        (1, [1], False),
        (2**53 + 1, float(2**53), False),
    ],
)
def test_values_agree_if_they_differ_only_as_a_column_widens(stored, given, agree):
    for more in ({}, {"more": 1}):
        assert counterparts([{"x": stored}], [{"x": given, **more}]) == [0 if agree else None]


def test_no_stored_edge_counts_twice():
    assert counterparts([{"n": 1}, {"n": 2}], [{"n": 2}, {"n": 1}, {"n": 1}]) == [1, 0, None]


def test_as_many_edges_as_can_be_add_nothing_and_no_other_that_agrees_is_left_over():
    random = Random(0)
    for _ in range(400):
        stored, given = random_records(random, 3), random_records(random, 3)
        found = counterparts(stored, given)
        every = set(permutations([*range(len(stored)), *[None] * len(given)], len(given)))
        assert tuple(found) in every
        assert worth(stored, given, found)[0] == max(worth(stored, given, each) for each in every)[0]
        free = [each for place, each in enumerate(stored) if place not in found]
        new = [each for each, place in zip(given, found, strict=True) if place is None]
        assert all(worth([old], [edge], [0]) == (-1,) for old in free for edge in new)


def test_a_fact_of_very_many_edges_takes_another_column_in_their_order():
    stored = [{"n": each % 3} for each in range(9_000)]
    assert counterparts(stored, [each | {"more": 1} for each in stored]) == list(range(9_000))
