"""A job that dies, or runs out of room, while it saves."""

import shutil
import signal
import subprocess
import sys

import pytest

from reasoner import Reasoner, WorkspaceError
from reasoner.workspace.files import replacing
from tests.disk import room_for

JOBS = {
    "train": lambda kg: kg.train(dim=16, steps=2, fuse=False),
    "mine": lambda kg: kg.mine(rounds=1, max_length=1, fuse=False),
    "fuse": lambda kg: kg.fuse(["sphere"], minutes=0.02),
    "tensor": lambda kg: kg.build_tensor(),
}
# It dies with its new file written, just before that would take the old one's place.
KILLED = """
import os, sys, reasoner
os.fsync = lambda _: os.kill(os.getpid(), 9)
reasoner.Reasoner.open(sys.argv[1]).mine(rounds=1, max_length=1, fuse=False)
"""
# It dies when its file reaches a size, in whatever temporary file safetensors writes to.
KILLED_IN_SAFETENSORS = """
import pathlib, resource, signal, sys, numpy, safetensors.numpy
from reasoner.workspace.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as scratch:
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    safetensors.numpy.save_file({"weights": numpy.zeros(1000)}, scratch)
"""


@pytest.fixture
def kg(fused, tmp_path):
    with Reasoner.open(shutil.copytree(fused, tmp_path / "workspace")) as opened:
        yield opened


def learned(kg):
    return {
        path: path.read_bytes()
        for kind in ("models", "rules", "fusions")
        for path in kg.path.glob(f"{kind}/[!.]*")
    }


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_full_disk_gets_a_message_and_leaves_the_last_state(kg, job):
    before = learned(kg)
    kg.ask("?x : borders(Chad, ?x)")
    with room_for(2000), pytest.raises(WorkspaceError, match="cannot write"):
        job(kg)
    assert learned(kg) == before
    assert list(kg.path.rglob("*.partial")) == []


def test_a_kill_leaves_the_last_state_and_the_next_job_of_any_kind_clears_up(kg):
    before = learned(kg)
    assert subprocess.run([sys.executable, "-c", KILLED, kg.path]).returncode == -signal.SIGKILL
    assert (learned(kg), len(list(kg.path.glob("rules/*.partial")))) == (before, 1)
    kg.drop("complex")
    assert list(kg.path.rglob("*.partial")) == []


@pytest.mark.parametrize("folder", ["models", "cache/tensors/key"])
def test_a_kill_inside_the_writing_of_tensors_leaves_nothing_for_good(kg, folder):
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_SAFETENSORS, kg.path / folder / "large"])
    left = [path for path in (kg.path / folder).glob(".*/*") if path.name != "lock"]
    assert (killed.returncode, len(left)) == (-signal.SIGXFSZ, 1)
    kg.save_rules(kg.rules(), "copy")
    assert list((kg.path / folder).glob(".*")) == []


def test_writers_in_one_folder_leave_each_others_scratch_files_alone(tmp_path):
    with replacing(tmp_path / "file") as first:
        first.write_text("first")
        with replacing(tmp_path / "file") as second:
            second.write_text("second")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "first"}


def test_a_damaged_fusion_is_named_and_fitting_again_mends_it(kg):
    (kg.path / "fusions" / "fusion.safetensors").write_bytes(b"\0" * 100)
    with pytest.raises(WorkspaceError, match=r"fusion.safetensors is damaged .* run `reasoner fuse`"):
        kg.ask("?x : borders(Chad, ?x)")
    JOBS["fuse"](kg)
    assert kg.info().fusions == {"fusion": ["sphere"]}
