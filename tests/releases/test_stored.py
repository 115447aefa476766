"""What a release stored opens whole in every later one. A new format adds a folder, and changes none.

`format-1-unreleased` was written between two releases: its manifest has format 1, and its artifacts format 2.
`format-2-changed` has had a removal, and has verdicts and definitions.
`format-2-updated` has a network that was trained from scratch, a second fusion for newcomers, and an update.
"""

import json
import shutil
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from reasoner import Reasoner
from tests.command import run
from tests.contents import properties_of
from tests.stores import with_values

HERE = Path(__file__).parent
FORMATS = sorted(HERE.glob("format-*"))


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


def test_format_2_keeps_every_kind_of_value_from_two_loads(tmp_path):
    times = {
        "born": date(1990, 2, 28),
        "seen": datetime(2020, 1, 2, 3, 4, 5, 6),
        "paid": datetime(2020, 1, 2, 3, 4, tzinfo=UTC),
    }
    entities = {
        "p0": {"age": 30, "height": 1.62, "motto": "Zoë 東京", "member": True, "tags": ["a", "b"], "code": 7},
        "p1": {"age": 70000, "code": "007", "tags": ["b"], "scores": [1.5, -2.0]},
        "p2": {"age": 6},
    }
    entities["p0"] |= times
    edges = [
        ("p0", "knows", "p16", {"since": 2001, "how": "work"}),
        ("p0", "knows", "p16", {"since": 2010}),
        ("p0", "knows", "p24", {"since": 1999, "how": "school"}),
    ]
    with Reasoner.open(shutil.copytree(HERE / "format-2" / "workspace", tmp_path / "workspace")) as kg:
        assert properties_of(kg.graph) == properties_of(with_values(entities, edges))
