"""Slow requests, many requests, and the server's end. These test order and work, and never speed."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import httpx
import psutil
import pytest

from reasoner import Reasoner
from reasoner.server.workers import MOST_REQUESTS, MOST_SLOW
from reasoner.workspace.workspace import Workspace
from tests.serving.running import SLOW, serving, wait_until

QUICK = "?x : borders(Portugal, ?x)"


@pytest.fixture(scope="module")
def doubled(atlas):
    with serving(atlas, "--processes", 2, "--timeout", 600, "--allow-writes") as server:
        yield server


def used(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def assert_comes_to_rest(server):
    """Left alone, `SLOW` would take many times as much work."""
    start = last = used(server.processes)
    while True:
        time.sleep(0.3)
        before, last = last, used(server.processes)
        assert last - start < 5
        if last - before < 0.03:
            return


def test_work_stops_at_its_time_limit_and_when_its_client_leaves(doubled):
    with ThreadPoolExecutor(2) as pool:  # One for each process.
        for reply in pool.map(lambda _: doubled.post("/api/ask", json=SLOW | {"timeout": 0.5}), range(2)):
            assert (reply.status_code, "time limit of 0.5 s" in reply.text) == (400, True)
        assert_comes_to_rest(doubled)
        for leaving in [pool.submit(doubled.post, "/api/ask", json=SLOW, timeout=0.5) for _ in range(2)]:
            assert isinstance(leaving.exception(), httpx.ReadTimeout)
    assert_comes_to_rest(doubled)


def test_queries_that_wait_together_get_the_answers_that_each_gets_alone(doubled, atlas):
    with Reasoner.open(atlas) as kg:
        names = [each.ids[0] for each in kg.ask("?x : Country(?x)", top=12)]
        queries = [
            form.format(name)
            for name in names
            for form in ('?x : borders("{}", ?x)', '?y : in_country(?y, "{}")')
        ]
        queries += ["?x : near(Portugal, ?x)", "?x : borders(Chad, ?y) and speaks(?y, ?x)"]
        wanted = [kg.ask(each).to_json() for each in queries]
    with ThreadPoolExecutor(32) as pool:
        replies = [
            pool.submit(doubled.post, "/api/ask", json={"query": each})
            for each in [*queries, "?x : borders(Atlantis, ?x)"]
        ]
    assert [each.result().json() for each in replies[:-1]] == wanted
    assert replies[-1].result().json()["error"]["column"] == 14


def test_overload_is_refused_and_a_write_that_timed_out_is_not_made(atlas):
    body = json.dumps({"head": "Portugal", "relation": "borders", "tail": "Chad", "verdict": "accepted"})
    with serving(atlas, "--allow-writes", "--timeout", 3) as server, ExitStack() as stack:
        address = server.base_url.host, server.base_url.port
        clients = [stack.enter_context(closing(HTTPConnection(*address))) for _ in range(MOST_REQUESTS + 20)]
        with Workspace.open(atlas).lock("load"):
            for each in clients:
                each.request("POST", "/api/verdicts", body, {"Content-Type": "application/json"})
            replies = [each.getresponse() for each in clients]
        assert {(each.status, each.getheader("Retry-After")) for each in replies} == {(503, "1"), (504, None)}
        assert_comes_to_rest(server)
        assert server.got("verdicts")["count"] == 0


def test_slow_queries_block_no_quick_one_and_sigterm_ends_them_all(atlas):
    with ThreadPoolExecutor(MOST_SLOW + 1) as pool, serving(atlas, "--timeout", 600) as server:
        slow = [pool.submit(server.post, "/api/ask", json=SLOW) for _ in range(MOST_SLOW + 1)]
        assert "other slow requests" in next(as_completed(slow)).result().text
        assert server.names(QUICK, top=1) == ["Spain"]
        assert sum(each.done() for each in slow) == 1
        server.process.terminate()
        assert server.process.wait() == 0
        assert [each.result().status_code for each in slow] == [503] * len(slow)


def test_the_server_outlives_its_replica_and_the_replica_not_the_server(atlas):
    with serving(atlas, "--processes", 3, "--timeout", 600) as server:
        first, second = (each for each in server.processes if "--multiprocessing-fork" in each.cmdline())
        first.kill()
        with ThreadPoolExecutor(8) as others:
            wait_until(
                lambda: all(others.map(server.names, [QUICK] * 16)) and "going on without it" in server.log
            )
        server.process.send_signal(signal.SIGKILL)
        server.process.wait()
        wait_until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
