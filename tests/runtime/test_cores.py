import threading

import pytest

from reasoner.runtime import cores


@pytest.fixture(autouse=True)
def four(several_cores):
    assert cores.count() == 4


def test_results_keep_their_order_however_deeply_work_is_spread():
    def table(row):
        return cores.spread(lambda column: row * column, range(row))

    assert cores.spread(table, range(30)) == [[row * column for column in range(row)] for row in range(30)]


def test_idle_cores_take_part():
    together = threading.Barrier(4)
    assert sorted(cores.spread(lambda _: together.wait(60), range(4))) == [0, 1, 2, 3]


def test_an_error_on_another_core_reaches_the_caller_and_frees_that_core():
    together, caller = threading.Barrier(4), threading.current_thread()

    def failing(_):
        together.wait(60)
        return 1 / (threading.current_thread() is caller)

    for _ in range(3):
        with pytest.raises(ZeroDivisionError):
            cores.spread(failing, range(4))


@pytest.mark.parametrize(("length", "work", "parts"), [(10, 2**40, 4), (3, 2**40, 3), (10, 5, 1), (0, 0, 1)])
def test_shares_cover_a_range_once(length, work, parts):
    shares = cores.shares(length, work)
    assert (len(shares), [each for share in shares for each in share]) == (parts, [*range(length)])
