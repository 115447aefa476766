import gc
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from threading import Semaphore

import pytest
from filelock import FileLock

from reasoner import Reasoner
from reasoner.adapters.inputs import read_graph
from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import hold_out
from reasoner.fusion.stacking import fitting
from reasoner.models import sentences
from reasoner.runtime import cores
from tests.command import DEMO, run
from tests.generators import EXAMPLE

pytest_plugins = ["tests.server"]
LONGEST = {"neo4j", "test_docs", "test_distributed", "test_accuracy", "test_page", "test_hosting"}
FULL_FIT = {name: getattr(fitting, name) for name in ("_BATCH", "_EPOCHS", "_FEWEST_STEPS")}

# A shell starts a background job with Ctrl-C ignored, and so would be every process that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a test's name: an archive holds the time, and all processes must agree on names."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """When tests run side by side, a file stays together, and all that need the Neo4j server share one.

    The longest groups go first, so that neither process waits long for the other at the end.
    """

    def group(item):
        return "neo4j" if "neo4j_server" in item.fixturenames or "[neo4j" in item.name else item.path.stem

    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
    items.sort(key=lambda item: group(item) not in LONGEST)
    gc.freeze()  # Else every full collection would walk all that torch and the tests have imported.


@pytest.fixture(scope="session", autouse=True)
def brief_calibration():
    """Calibration repeats one step on more and more queries. Its own tests take more than one a shape.

    Judging a fusion's members repeats its fit, and is cut short likewise. So is the fit itself, but for
    the tests of its accuracy, which ask for `full_fit`.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("reasoner.fusion.calibration._ROUNDS", 1)
        patch.setattr("reasoner.fusion.calibration._PER_ROUND", 1)
        patch.setattr("reasoner.fusion.stacking.gains._FOLDS", 2)
        patch.setattr("reasoner.fusion.stacking.gains._MOST_STEPS", 40)
        for name, value in zip(FULL_FIT, (128, 2, 80), strict=True):
            patch.setattr(fitting, name, value)
        yield


@pytest.fixture
def full_fit(monkeypatch):
    for name, value in FULL_FIT.items():
        monkeypatch.setattr(fitting, name, value)


@pytest.fixture(scope="session", autouse=True)
def nothing_fetched(tmp_path_factory):
    """`train --model all` takes the weights that whoever runs the tests has fetched."""
    folder = tmp_path_factory.mktemp("weights")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("reasoner.adapters.downloads._weights_folder", lambda: folder)
        yield


@pytest.fixture(scope="session")
def weights(data):
    """ULTRA's published ones."""
    return data / "ultra" / "ultra_3g.safetensors"


@pytest.fixture
def fetched(data, tmp_path, monkeypatch):
    """The published weights are where `fetch ultra` puts them, and so it downloads nothing."""
    folder = shutil.copytree(data / "ultra", tmp_path / "weights", copy_function=shutil.copyfile)
    monkeypatch.setattr("reasoner.adapters.downloads._weights_folder", lambda: folder)


@pytest.fixture(scope="session")
def encoder():
    """The default sentence encoder, which comes from Hugging Face."""
    try:
        sentences.encode(sentences.ENCODER, ["a"], "cpu")
    except ReasonerError as error:
        pytest.skip(str(error))


@pytest.fixture
def no_calibration(monkeypatch):
    """For tests of training and of ranks of links, which calibration does not change."""
    monkeypatch.setattr("reasoner.fusion.calibration._ROUNDS", 0)


@pytest.fixture
def several_cores(monkeypatch):
    """Four threads, whatever this machine has. Tests otherwise run on one, side by side."""
    idle = Semaphore(3)
    with ThreadPoolExecutor(3) as pool:
        for name, value in (("count", 4), ("_idle", idle), ("_pool", pool)):
            monkeypatch.setattr(cores, name, lambda value=value: value)
        yield


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
    return request.param


@pytest.fixture(scope="session")
def data():
    """The folder of benchmark data sets."""
    folder = os.environ.get("REASONER_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set REASONER_DATA to the folder of benchmark data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Of the processes that run tests side by side, the first builds a workspace, and each takes a copy."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def built(name, build):
        original = shared / f"original-{name}"
        with FileLock(original.with_suffix(".lock")):
            if not original.exists():
                draft = tmp_path_factory.mktemp("draft") / "workspace"
                build(draft)
                draft.rename(original)
        return shutil.copytree(original, tmp_path_factory.mktemp(name) / "workspace")

    return built


@pytest.fixture(scope="session")
def geography(built_once):
    """A workspace of the bundled graph, with valid and test splits and a small model. Leave it unchanged."""

    def build(path):
        whole = read_graph(EXAMPLE)
        test = hold_out(whole, seed=0, share=0.08)
        valid = hold_out(whole.without(test), seed=1)
        split = 2 * test.states(whole.facts) + valid.states(whole.facts)
        with Reasoner.open(path) as kg:
            kg.load(replace(whole, facts=replace(whole.facts, split=split)))
            kg.train(dim=64, steps=500, rate=0.01, fuse=False)

    return built_once("geography", build)


@pytest.fixture(scope="session")
def fused(geography, built_once):
    """The same with a second model, rules, and their fusion. Leave it unchanged."""

    def build(path):
        with Reasoner.open(shutil.copytree(geography, path)) as kg:
            kg.train("complex", dim=32, steps=150, fuse=False)
            kg.mine(rounds=1, fuse=False)
            kg.fuse(["sphere", "complex", "rules"])

    return built_once("fused", build)


@pytest.fixture(scope="session")
def demo(built_once):
    """A folder in which `DEMO` has run. It holds the workspace `geo`, and what was `printed`."""

    def build(path):
        path.mkdir()
        with chdir(path):
            result = run(*DEMO)
        assert result.returncode == 0, result.stderr
        (path / "printed").write_text(result.stdout)

    return built_once("demo", build)


@pytest.fixture
def workspace(geography, tmp_path):
    """A copy of that workspace, free to change."""
    return shutil.copytree(geography, tmp_path / "workspace")
