"""What a release stored opens whole in every later one. A new format adds a folder, and changes none."""

import json
import shutil
from pathlib import Path

import pytest

from tests.command import run

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


def rounded(text):
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), rel=1e-3))


def holds(stored, found):
    """A later release may add keys."""
    if isinstance(stored, dict):
        return all(holds(value, found[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(found) and all(map(holds, stored, found))
    return stored == found


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_released_workspace_gives_what_it_gave(folder, tmp_path):
    workspace = shutil.copytree(folder / "workspace", tmp_path / "workspace")
    for line in (folder / "printed.jsonl").read_text().splitlines():
        arguments, printed = rounded(line)
        result = run(*arguments, "--json", "-w", workspace)
        assert result.returncode == 0, result.stderr
        assert holds(printed, json.loads(result.stdout)), arguments
