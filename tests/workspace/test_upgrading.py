"""From format 1 to format 2."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from reasoner import Reasoner, WorkspaceError
from tests.contents import contents, properties_of
from tests.stores import with_values

FORMAT_1 = Path(__file__).parent.parent / "releases" / "format-1" / "workspace"
GIVEN = with_values({"p0": {"age": 30}}, [("p0", "knows", "p16", 0.5, {"since": 2001})])
# One process forks them all, since importing takes far longer than a load does.
UPGRADES = """
import itertools, os, pathlib, shutil, sys
from reasoner import Reasoner
from tests.stores import with_values
from tests.workspace.test_upgrading import FORMAT_1, GIVEN

def start(root, graph, writes=0):
    def watch(frame, event, function):
        nonlocal writes
        if event == "c_return" and function.__name__ in ("fsync", "executemany", "close", "replace"):
            if not isinstance(function.__self__, str) and not (writes := writes - 1):
                os.kill(os.getpid(), 9)
    if not (child := os.fork()):
        sys.setprofile(watch)
        with Reasoner.open(root) as kg:
            kg.load(graph)
        os._exit(0)
    return child

folder = pathlib.Path(sys.argv[1])
with Reasoner.open(folder / "warm") as kg:
    kg.load(GIVEN)
for writes in itertools.count(1):
    if os.waitpid(start(shutil.copytree(FORMAT_1, folder / f"killed-{writes}"), GIVEN, writes), 0)[1] != 9:
        break
root = shutil.copytree(FORMAT_1, folder / "together")
children = [start(root, with_values({"p0": {name: 1}})) for name in "abc"]
sys.exit(any([os.waitpid(each, 0)[1] for each in children]))
"""


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgraded")
    subprocess.run([sys.executable, "-c", UPGRADES, folder], check=True, cwd=Path(__file__).parents[2])
    return folder


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    root = shutil.copytree(FORMAT_1, tmp_path_factory.mktemp("released") / "workspace")
    held(root)  # Now all that the cache needs is imported, as it could not be by the user `nobody`.
    return held(root)


def held(root):
    with Reasoner.open(root) as kg:
        return contents(kg.graph), kg.info().fusions, kg.written_predictions()


def format_of(root):
    return json.loads((root / "workspace.json").read_text())["format"]


@contextmanager
def read_only(root):
    """Root may write anywhere, so it becomes nobody."""
    subprocess.run(["chmod", "-R", "a=rX", root], check=True)
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)
        subprocess.run(["chmod", "-R", "u+w", root], check=True)


def test_reading_does_not_upgrade(tmp_path):
    held(root := shutil.copytree(FORMAT_1, tmp_path / "workspace"))
    for name in ("workspace.json", "graph.sqlite"):
        assert (root / name).read_bytes() == (FORMAT_1 / name).read_bytes()


def test_a_read_only_workspace_of_either_format_opens_whole_and_sees_its_owners_loads(released):
    with (
        TemporaryDirectory() as root,
        Reasoner.open(shutil.copytree(FORMAT_1, root, dirs_exist_ok=True)) as kg,
    ):
        with read_only(root):
            assert (held(root), list(kg.graph.properties)) == (released, [])
            with pytest.raises(WorkspaceError, match="cannot write"):
                kg.load(GIVEN)
        with Reasoner.open(root) as owner:
            owner.load(GIVEN)
        with read_only(root):
            assert properties_of(kg.graph) == properties_of(GIVEN)


def test_a_kill_at_any_write_loses_nothing_and_never_leaves_properties_in_format_1(upgraded, released):
    states = set()
    for root in upgraded.glob("killed-*"):
        assert held(root) == released
        with Reasoner.open(root) as kg:
            found = properties_of(kg.graph)
            assert found in ({}, properties_of(GIVEN))
            states.add((format_of(root), bool(found)))
            kg.load(GIVEN)
            assert (format_of(root), properties_of(kg.graph)) == (2, properties_of(GIVEN))
    assert states == {(1, False), (2, False), (2, True)}


def test_several_processes_may_upgrade_at_once(upgraded, released):
    root = upgraded / "together"
    assert held(root) == released
    with Reasoner.open(root) as kg:
        assert (format_of(root), kg.info().properties) == (2, ["a", "b", "c"])
