import math

import pytest

from reasoner.rules.mining.pacing import Pacer
from reasoner.runtime import clock


def paces(monkeypatch, seconds):
    """Of a round that takes 300 s at full pace, with the time that it took."""
    moments = [0.0]
    monkeypatch.setattr(clock, "now", lambda: moments[0])
    pacer, found = Pacer(dict.fromkeys(map(str, range(100)), 1.0), seconds), []
    for relation in map(str, range(100)):
        with pacer.turn(relation) as pace:
            moments[0] += 1 + 2 * pace
            found.append(pace)
    return found, moments[0]


@pytest.mark.parametrize("seconds", [301, math.inf])
def test_with_time_enough_every_relation_gets_its_full_effort(monkeypatch, seconds):
    assert paces(monkeypatch, seconds) == ([1] * 100, 300)


@pytest.mark.parametrize("seconds", [160, 250])
def test_with_less_the_round_still_ends_on_time_at_an_even_pace(monkeypatch, seconds):
    found, took = paces(monkeypatch, seconds)
    assert took == pytest.approx(seconds, rel=0.01)
    assert max(found[10:90]) - min(found[10:90]) < 0.1
