"""Two real processes under torchrun, on the loopback interface."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from reasoner import Reasoner
from tests.command import run

TORCHRUN = [
    Path(sys.executable).with_name("torchrun"),
    "--standalone",
    "--local-addr=127.0.0.1",
    "--nproc-per-node=2",
]
AS_IT_IS = "-m", "reasoner"
WITH_BRIEF_CALIBRATION = (
    *("--no-python", sys.executable, "-c"),
    "import reasoner.fusion.calibration as c; c._ROUNDS = c._PER_ROUND = 1; "
    "import reasoner.fusion.stacking.fitting as f; f._BATCH, f._EPOCHS, f._FEWEST_STEPS = 128, 2, 80; "
    "import reasoner.fusion.stacking.gains as g; g._FOLDS, g._MOST_STEPS = 2, 40; import reasoner.__main__",
)


def started(*arguments, restarts=0):
    """The ranks of a command that calibrates or fuses do so as briefly as this process."""
    program = WITH_BRIEF_CALIBRATION if arguments[0] in ("train", "mine") else AS_IT_IS
    command = [*TORCHRUN, f"--max-restarts={restarts}", *program, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def together(*arguments):
    with started(*arguments) as process:
        out, err = process.communicate(timeout=300)
    assert process.returncode == 0, err
    return out


def kill_a_rank(process, once_it_says):
    next(line for line in process.stderr if line.startswith(once_it_says))
    psutil.Process(process.pid).children()[-1].kill()


@pytest.fixture
def alone(geography, tmp_path):
    return shutil.copytree(geography, tmp_path / "alone")


def test_training_reaches_the_same_mrr(workspace, alone):
    arguments = shlex.split("train --dim 32 --steps 200 --rate 0.01 --minutes 1.5 --no-fuse --json -w")
    shared, single = json.loads(together(*arguments, workspace)), json.loads(run(*arguments, alone).stdout)
    assert shared["mrr"] == pytest.approx(single["mrr"], abs=0.02)
    assert shared["mrr"] > shared["curve"][0]["mrr"] + 0.1


def test_a_sharded_tensor_outlives_a_rank_and_is_the_same_tensor(workspace, alone):
    with started("tensor", "-w", workspace, restarts=1) as process:
        kill_a_rank(process, "Building")
        early = {each: each.stat().st_mtime_ns for each in workspace.glob("cache/tensors/*/[!.]*")}
        err = process.communicate(timeout=300)[1]
    assert process.returncode == 0, err
    assert early
    assert early == {each: each.stat().st_mtime_ns for each in early}
    run("tensor", "-w", alone)
    shared, single = (
        {each.name: each.read_bytes() for each in root.glob("cache/tensors/*/[!.]*")}
        for root in (workspace, alone)
    )
    assert shared
    assert shared == single


def test_sharded_mining_outlives_a_rank_gives_the_same_rules_and_ends_with_a_fusion(workspace, alone):
    with started("mine", "--rounds", 2, "-w", workspace, restarts=1) as process:
        kill_a_rank(process, "Mining")
        assert "Going on from an earlier run" in process.communicate(timeout=300)[1]
    run("mine", "--rounds", 2, "--no-fuse", "-w", alone)
    with Reasoner.open(workspace) as shared, Reasoner.open(alone) as single:
        assert list(shared.rules()) == list(single.rules())
        assert shared.info().fusions == {"fusion": ["sphere", "rules"]}


def test_a_sharded_benchmark_outlives_a_rank_and_gives_the_same_figures(workspace, alone):
    arguments = "bench", "queries", "--sample", 60, "--no-baselines", "--json", "-w"
    with started(*arguments, workspace, restarts=1) as process:
        kill_a_rank(process, "Ranking")
        out, err = process.communicate(timeout=300)
    assert "Going on from an earlier run" in err
    assert json.loads(out)["results"] == json.loads(run(*arguments, alone).stdout)["results"]
