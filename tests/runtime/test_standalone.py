"""Loops that run without Numba once they are compiled, and the clock that waits for the compiler."""

import time

import numpy as np
import pytest

from reasoner.runtime import clock, machine_code
from reasoner.runtime.compiled import compiled
from reasoner.runtime.standalone import standalone


def weigh(columns, factor, sums):
    for row in range(len(sums)):
        sums[row] = factor * (columns[0][row, 1] + columns[1][row])


def weighed(kind=np.float32):
    """As a new process would call it, with what the clock's watcher heard."""
    sums, heard = np.zeros(3), []
    with clock.watched_by(heard.append):
        standalone(weigh)((np.arange(6, dtype=kind).reshape(3, 2), np.arange(3)), -2, sums)
    assert sums.tolist() == [-2, -8, -14]
    return heard


@pytest.fixture
def builds(tmp_path, monkeypatch):
    monkeypatch.setattr(machine_code, "build_folder", lambda: tmp_path / "builds")
    return tmp_path / "builds"


def test_a_loop_is_compiled_once_for_its_types_and_again_if_its_file_is_damaged(builds):
    builds.mkdir()
    assert [weighed(), weighed()] == [[True, False], []]
    (kept,) = builds.iterdir()
    kept.write_bytes(kept.read_bytes()[:-9])
    assert [weighed(), weighed(), weighed(np.int16)] == [[True, False], [], [True, False]]


def test_a_loop_runs_where_nothing_can_be_kept(builds):
    assert weighed() == [True, False]
    assert not builds.exists()


def test_the_clock_stands_still_while_anything_compiles():
    with clock.compiling():
        before = clock.now()
        with clock.compiling():
            time.sleep(0.001)
        assert clock.now() == before
    time.sleep(0.001)
    assert clock.now() > before


def test_it_does_so_for_numbas_own_loops_too(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.core.config.CACHE_DIR", str(tmp_path))
    heard = []
    with clock.watched_by(heard.append):
        assert compiled(lambda number: number + 1)(1) == 2
    assert heard == [True, False]
