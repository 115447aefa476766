"""A request sees the workspace at one moment, whatever other threads and processes do."""

import os
import shutil
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise

import pytest

from reasoner import Reasoner
from reasoner.workspace.artifacts import KINDS, RULE_SET

QUERY = "?x : borders(Chad, ?y) and borders(?y, ?x) and not borders(Chad, ?x)"
USES = ["fusion", "sphere", "rules", "facts"]
# Without TBB or OpenMP, as on many Macs, two of Numba's parallel loops at once abort the process.
COLD_START = f"""
import sys
from concurrent.futures import ThreadPoolExecutor
from reasoner import Reasoner
with Reasoner.open(sys.argv[1]) as kg, ThreadPoolExecutor(8) as pool:
    queries = [f'?x : borders("{{each}}", ?y) and borders(?y, ?x)' for each in kg.graph.entities.ids[:100]]
    list(pool.map(lambda query, use: kg.ask(query, use=use), queries, 25 * {USES}))
print("torch_geometric" in sys.modules)
"""


@pytest.fixture
def kg(fused, tmp_path):
    with Reasoner.open(shutil.copytree(fused, tmp_path / "workspace")) as opened:
        yield opened


@pytest.fixture
def reads(monkeypatch):
    """How often each artifact's file has been read."""
    counts = Counter()
    for kind in KINDS:
        monkeypatch.setattr(
            kind, "read", lambda path, read=kind.read: counts.update([path.stem]) or read(path)
        )
    return counts


def batch(kg, number):
    """New entities and facts, which change the answers and the scores of the query."""
    chad, peru = (kg.graph.entities.ids[kg.graph.entities.find(name)] for name in ("Chad", "Peru"))
    near, far = f"near{number}", f"far{number}"
    return [(chad, "borders", near), (near, "borders", far), (near, "borders", peru, 0.1 * (number + 1))]


def scores(kg, **options):
    return {answer.ids: answer.score for answer in kg.ask(QUERY, top=0, **options) if answer.score > 0.01}


def answers_during_loads(kg, batches, requests):
    """Each of eight threads asks throughout. It gives the request, the loads done by then, and the answer."""
    done, seen, asked = 0, [], threading.Semaphore(0)

    def ask(options):
        while True:
            before = done
            found = scores(kg, **options)
            seen.append((options, range(before, done + 2), found))
            asked.release()
            if before == len(batches):
                return

    with ThreadPoolExecutor(8) as pool:
        asking = [pool.submit(ask, requests[each % len(requests)]) for each in range(8)]
        try:
            for facts in batches:
                assert all(asked.acquire(timeout=200) for _ in range(8))
                kg.load(facts)
                done += 1
        finally:
            done = len(batches)
        for each in asking:
            each.result()
    return seen


def test_eight_threads_that_ask_while_a_ninth_loads_get_the_graph_before_or_after(kg, fused, tmp_path):
    batches = [batch(kg, number) for number in range(4)]
    requests = [{"use": use, "negation_scale": scale} for use in USES for scale in (None, 9)]
    with Reasoner.open(shutil.copytree(fused, tmp_path / "alone")) as alone:
        states = [[scores(alone, **options) for options in requests]]
        for facts in batches:
            alone.load(facts)
            states.append([scores(alone, **options) for options in requests])
    assert all(old != new for pair in pairwise(states) for old, new in zip(*pair, strict=True))
    for options, moments, found in answers_during_loads(kg, batches, requests):
        possible = [state[requests.index(options)] for state in states[moments.start : moments.stop]]
        assert found in [pytest.approx(each, abs=1e-4) for each in possible]


def test_known_answers_from_a_database_are_of_one_moment_too(neo4j):
    with Reasoner.open(neo4j.workspace) as kg:
        kg.load([("Chad", "borders", "Peru")])
        batches = [batch(kg, number) for number in range(6)]
        for _, moments, found in answers_during_loads(kg, batches, [{"known": True}]):
            assert found in [{(f"far{each}",): 1 for each in range(loads)} for loads in moments]


def test_threads_share_a_reasoner_from_its_first_query_and_never_import_pyg(fused):
    environment = os.environ | {"NUMBA_THREADING_LAYER": "workqueue", "NUMBA_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", COLD_START, fused], env=environment, capture_output=True)
    assert (done.returncode, done.stdout.split()) == (0, [b"False"]), done.stderr


def test_no_file_is_read_twice_whichever_predictor_is_used_or_whatever_is_loaded(kg, reads):
    for number in range(2):
        for use in 2 * [*USES, "complex"]:
            kg.ask(QUERY, use=use)
        kg.load(batch(kg, number))
    assert reads == {"sphere": 1, "complex": 1, "rules": 1, "fusion": 1}


def test_computed_rows_outlast_another_predictor_a_negation_scale_and_a_definition(kg, monkeypatch):
    expected = scores(kg)
    kg.ask(QUERY, use="sphere")
    kg.define("euro", "?c : pays_in(?c, EUR)")
    monkeypatch.delattr("reasoner.fusion.fused.Fused.estimate")
    assert scores(kg) == expected
    assert kg.ask("?x : not borders(Chad, ?x)", negation_scale=3)


def test_a_negation_scale_belongs_to_its_own_call(kg):
    query = "?x : ?x = Togo and not borders(Chad, ?x)"
    first, second = (kg.ask(query, use="sphere", negation_scale=scale)[0] for scale in (1, 2))
    usual = scores(kg, use="sphere")
    assert 1 - second.score == pytest.approx(2 * (1 - first.score))
    assert first.proof.truth == first.score > second.score
    with Reasoner.open(kg.path) as fresh:
        assert usual == scores(fresh, use="sphere")


def test_a_file_that_is_replaced_as_it_is_opened_is_never_taken_for_the_old_one(kg, monkeypatch):
    calls, read, no_rules = count(), RULE_SET.read, kg.rules()[:0]

    def overtaken(path):
        if not next(calls):
            with Reasoner.open(kg.path) as other:
                other.save_rules(no_rules, fuse=False)
        return read(path)

    monkeypatch.setattr(RULE_SET, "read", overtaken)
    found, default = scores(kg), kg.info().default
    assert default in ("sphere", "complex")  # The fusion went out of use with its rules.
    assert found == scores(kg, use=default)


def test_what_another_process_saves_is_seen_by_the_next_request(kg):
    assert kg.warm_up() == "fusion"
    with Reasoner.open(kg.path) as other:
        other.fuse(["sphere"], name="light", minutes=0.01)
        assert kg.warm_up() == "light"
        other.drop("light")
    assert kg.warm_up() == "fusion"
