"""A change that dies, or runs out of room, at any step."""

import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from reasoner import Reasoner, ReasonerError
from tests.changes import office
from tests.disk import room_for

JOBS = {
    "reject": "kg.reject([('ada', 'knows', 'bob'), ('cy', 'knows', 'ada')])",
    "undo": "kg.accept(kg.verdicts()[:1], undo=True)",
    "remove": "kg.remove([('ada', 'knows', 'bob'), ('dee', 'knows', 'ada')])",
    "entity": "kg.remove(entity='ada')",
    "load": "kg.load(kg.path.parent / 'export.csv')",
}
EXPORT = "head,relation,tail,verdict,verdict_time\ncy,leads,bob,,\nada,knows,bob,rejected,2026-01-01\n"
# Each job runs on one copy after another, and is killed one step later each time, until it gets through.
KILLER = """
import itertools, os, shutil, sqlite3, sys, filelock
from reasoner import Reasoner

def step(statement="UPDATE"):
    if statement.startswith(("BEGIN IMMEDIATE", "UPDATE")) and next(steps) == last:
        os.kill(os.getpid(), 9)

def connect(*arguments, opened=sqlite3.connect, **options):
    (db := opened(*arguments, **options)).set_trace_callback(step)
    return db

os.fsync, sqlite3.connect, steps = lambda _: step(), connect, itertools.count()
for name, job in zip(sys.argv[2::2], sys.argv[3::2]):
    for last in itertools.count():
        copy = shutil.copytree(sys.argv[1], f"{sys.argv[1]}-{name}-{last}")
        if not os.fork():
            kg = Reasoner.open(copy)
            eval(job)
            os._exit(0)
        if os.wait()[1] != 9:
            break
"""


def state(kg):
    """With no times, which differ from run to run."""
    *graph, verdicts = office.state(kg)
    return *graph, [each[:4] for each in verdicts]


@pytest.fixture
def outcomes(kg):
    """The state before any job, and after each."""
    kg.accept([("dee", "knows", "ada"), ("bob", "leads", "cy")])
    (kg.path.parent / "export.csv").write_text(EXPORT)
    states = {None: state(kg)}
    kg.close()
    for name, job in JOBS.items():
        with Reasoner.open(shutil.copytree(kg.path, kg.path.with_name(name))) as copy:
            eval(job, {"kg": copy})
            states[name] = state(copy)
    return states


def test_a_kill_at_any_step_leaves_all_or_nothing_for_good(kg, outcomes):
    jobs = [word for pair in JOBS.items() for word in pair]
    subprocess.run([sys.executable, "-c", KILLER, kg.path, *jobs], check=True)
    for name in JOBS:
        done = []
        for path in kg.path.parent.glob(f"workspace-{name}-*"):
            with Reasoner.open(path) as copy:
                found = state(copy)
                assert found in (outcomes[None], outcomes[name]), path.name
                done.append(found == outcomes[name])
                copy.load([("ada", "knows", "bob"), ("cy", "leads", "bob")])  # Whatever was the witness.
                assert state(copy)[2] == found[2], path.name
        assert set(done) == {False, True}
        assert name in ("reject", "undo") or sum(done) > 1, "none died between its two writes"


@pytest.mark.parametrize("name", JOBS)
def test_a_full_disk_leaves_all_or_nothing(kg, outcomes, name):
    failures = 0
    for room in (20, 250, 2000, 9000, None):
        assert state(kg) == outcomes[None]
        with room_for(room), suppress(ReasonerError):
            eval(JOBS[name], {"kg": kg})
            break
        failures += 1
    assert (failures > 0, state(kg)) == (True, outcomes[name])
    assert list(kg.path.rglob("*.partial")) == []
