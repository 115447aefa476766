"""What `--minutes` promises. The clock is moved by hand, so nothing here depends on this machine's speed."""

import json

import pytest

from reasoner import Reasoner
from reasoner.models.training.learner import Learner
from reasoner.pipelines import time_limit
from reasoner.pipelines.time_limit import Step, TimeLimit
from reasoner.runtime import clock
from tests.command import run
from tests.generators import EXAMPLE, graph_of

GRAPH = graph_of(("a", "r", "b"), ("b", "r", "c"))
CHEAP, DEAR = Step("math", 1, 0), Step("math", 10, 20e6)


def limit(monkeypatch, seconds, starting, *steps):
    moments = [0.0]
    monkeypatch.setattr(clock, "now", lambda: moments[0])
    monkeypatch.setattr(time_limit, "import_module", lambda _: moments.insert(0, starting))
    return TimeLimit(seconds, GRAPH, steps)


@pytest.mark.parametrize(
    ("seconds", "starting", "step", "left", "notice"),
    [
        (60, 2, CHEAP, 58, None),
        (60, 20, CHEAP, 45, None),
        (20, 12, CHEAP, 15, "This will take about 27 s, and not 20 s: starting took 12.0 s."),
        (60, 2, DEAR, 58, None),
        (30, 2, DEAR, 160 / 3, "about 55 s, and not 30 s: starting took 2.0 s, and 2 facts need the rest"),
    ],
)
def test_a_job_keeps_its_time_or_says_at_the_start_why_not(
    monkeypatch, caplog, seconds, starting, step, left, notice
):
    assert limit(monkeypatch, seconds, starting, step).left == pytest.approx(left)
    assert [notice in each for each in caplog.messages] == [True] * bool(notice)


@pytest.mark.parametrize(("seconds", "share"), [(151, 81), (51, 1), (25.5, 0.5)])
def test_a_step_leaves_later_ones_the_least_that_they_need(monkeypatch, seconds, share):
    assert limit(monkeypatch, seconds, 0, CHEAP).share(CHEAP, 0.8, before=[DEAR]) == pytest.approx(share)


@pytest.fixture
def kg(tmp_path, no_calibration):
    with Reasoner.open(tmp_path) as opened:
        opened.load(EXAMPLE)
        yield opened


def test_a_model_that_time_stops_far_from_convergence_says_so(kg, caplog):
    assert kg.train(minutes=1e-5, fuse=False).undertrained
    assert "Time ran out far from convergence: 'sphere' has had" in caplog.text
    caplog.clear()
    assert not kg.train(dim=16, steps=600, fuse=False).undertrained
    assert run("train", "--steps", 5, "--no-fuse", "-w", kg.path).stdout.endswith(
        "It is far from converged.\n"
    )
    assert "Time ran out" not in caplog.text


def test_compiling_is_shown_once_and_takes_none_of_the_minutes(kg, monkeypatch):
    step, wall = Learner.step, [0.0]

    def slow_to_compile(*arguments):
        with clock.compiling():
            wall[0] += 1000
        wall[0] += 1
        return step(*arguments)

    monkeypatch.setattr(clock, "time", type("Time", (), {"monotonic": staticmethod(lambda: wall[0])}))
    monkeypatch.setattr(clock._CLOCK, "_stood", 0.0)
    monkeypatch.setattr(Learner, "step", slow_to_compile)
    result = run("train", "--dim", 16, "--minutes", 1, "--no-fuse", "--json", "-w", kg.path)
    assert 50 <= json.loads(result.stdout)["steps"] <= 60
    assert result.stderr.count("Compiling: only the first time, and not counted in the minutes.") == 1


def test_threads_that_share_a_time_limit_take_just_the_steps_that_are_asked_for(kg, several_cores):
    shared, alone = (kg.train(dim=128, steps=150, minutes=minutes, fuse=False) for minutes in (10, None))
    assert shared.steps == alone.steps == 150
    assert shared.mrr == pytest.approx(alone.mrr, abs=0.06)
