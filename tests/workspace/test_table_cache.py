"""The tables of large models, which queries map from disk. Here every model counts as large."""

import shutil
import subprocess
import sys

import pytest

from reasoner import Reasoner
from reasoner.models.scorers import SCORERS

QUERY = "?x : borders(Chad, ?c) and borders(?c, ?x)"
SLOW = {"torch", "torch_geometric", "numba", "scipy", "pandas", "pyarrow", "networkx", "neo4j"}


def scores(path):
    with Reasoner.open(path) as kg:
        return [answer.score for answer in kg.ask(QUERY, top=60, use="sphere")]


def test_a_table_is_kept_mended_and_deleted_with_its_model(workspace, monkeypatch, no_calibration):
    exact = scores(workspace)
    monkeypatch.setattr("reasoner.models.tables._LARGE", 0)
    made = scores(workspace)
    assert made == pytest.approx(exact, rel=0.01)
    (table,) = workspace.glob("cache/tables/*/table.npy")
    whole, written = table.read_bytes(), table.stat().st_mtime_ns
    assert (scores(workspace), table.stat().st_mtime_ns) == (made, written)
    for damage in (whole[:-100], b"damaged", b""):
        table.write_bytes(damage)
        assert (scores(workspace), table.read_bytes()) == (made, whole)
    with Reasoner.open(workspace) as kg:
        kg.train(dim=8, steps=1, fuse=False)
        assert not table.parent.exists()
        kg.ask(QUERY)
        kg.drop("sphere")
    assert not any(workspace.glob("cache/tables/*"))


def test_no_predictor_makes_a_query_wait_for_a_slow_library(fused, tmp_path, no_calibration):
    with Reasoner.open(path := shutil.copytree(fused, tmp_path / "workspace")) as kg:
        for kind in SCORERS.keys() - kg.info().models:
            kg.train(kind, dim=4, steps=1, fuse=False)
        uses = [*SCORERS, "rules", "fusion"]
        for use in uses:  # The first query of a kind compiles its loops.
            kg.ask(QUERY, use=use, top=20).to_json(explain=True)
    script = "import sys, reasoner; kg = reasoner.Reasoner.open(sys.argv[1], device='cpu')\n"
    script += f"for use in {uses}: kg.ask({QUERY!r}, use=use, top=20).to_json(explain=True)\n"
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}print(*sys.modules)", path], text=True)
    assert "llvmlite" in loaded.split()
    assert SLOW.isdisjoint(loaded.split())
