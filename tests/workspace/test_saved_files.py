"""What other users and other systems need of the files in a workspace."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from reasoner import Reasoner

MAPS = Path("/proc/self/maps")


@pytest.fixture
def kg(fused, tmp_path):
    with Reasoner.open(shutil.copytree(fused, tmp_path / "workspace")) as opened:
        yield opened


@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o027, 0o640)])
def test_saved_files_follow_the_umask(kg, umask, mode, no_calibration):
    before = os.umask(umask)
    try:
        kg.train(dim=8, steps=1, fuse=False)
        kg.save_rules(kg.rules(), "rules")
    finally:
        os.umask(before)
    saved = "models/sphere.safetensors", "rules/rules.rules", "workspace.json"
    assert [stat.S_IMODE((kg.path / each).stat().st_mode) for each in saved] == [mode] * 3


@pytest.mark.skipif(not MAPS.exists(), reason="only Linux lists what a process has mapped")
def test_no_file_stays_mapped_so_that_windows_can_replace_it(kg):
    """A large model's table is mapped, but its name is a digest, and so nothing replaces it."""
    kg.build_tensor(use="complex")
    for use in ("fusion", "complex"):
        assert kg.ask("?x : borders(Chad, ?c) and borders(?c, ?x)", use=use)
    mapped = [line for line in MAPS.read_text().splitlines() if str(kg.path) in line]
    assert [line for line in mapped if not line.endswith("sqlite-shm")] == []
