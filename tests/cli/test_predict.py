import csv
import io
import json
import shutil

import numpy as np
import pytest

from reasoner import Reasoner
from tests.command import run


@pytest.fixture
def workspace(fused, tmp_path):
    return shutil.copytree(fused, tmp_path / "workspace")


def predict(workspace, *arguments):
    result = run("predict", "-w", workspace, *arguments)
    assert result.returncode == 0, result.stderr
    return result


def test_the_search_finds_what_scoring_every_pair_would(fused):
    with Reasoner.open(fused) as kg:
        rules, found = kg.rules(), kg.predict(use="rules", top=40)
        assert found.exact
        np.testing.assert_allclose(
            [p.score for p in found], [p.score for p in rules.apply(top=40)], rtol=1e-5
        )


def test_every_form_of_output_lists_the_same_missing_facts(fused):
    listed = json.loads(predict(fused, "--entity", "Tunisia", "--top", 5, "--json").stdout)
    rows = list(
        csv.DictReader(io.StringIO(predict(fused, "--entity", "Tunisia", "--top", 5, "--csv").stdout))
    )
    shown = predict(fused, "--entity", "Tunisia", "--top", 5).stdout
    assert (listed["model"], listed["exact"], len(rows)) == ("fusion", True, 5)
    for each, row in zip(listed["predictions"], rows, strict=True):
        assert each["names"] == [row["head"], row["relation"], row["tail"]]
        assert "Tunisia" in each["names"]
        assert row["rule"] in shown
        query = ': "{relation}"("{head}", "{tail}")'.format(**each)
        assert run("ask", query, "--known", "-w", fused).stdout == "No.\n"


def test_a_least_score_lists_all_that_reach_it(fused):
    best = json.loads(predict(fused, "--relation", "borders", "--top", 8, "--json").stdout)["predictions"]
    bar = best[6]["score"] - 1e-9
    found = json.loads(
        predict(fused, "--relation", "borders", "--top", 0, "--min-score", bar, "--json").stdout
    )
    assert found["predictions"] == best[:7]


def test_written_predictions_stay_out_of_answers_and_are_removed_by_one_command(workspace):
    def written():
        return json.loads(predict(workspace, "--written", "--json").stdout)["predictions"]

    before, options = run("info", "--json", "-w", workspace).stdout, ("--relation", "borders", "--top", 3)
    assert "Would write 3" in predict(workspace, *options, "--write", "--dry-run").stderr
    assert written() == []
    for _ in range(2):
        predict(workspace, *options, "--write")
    assert [each["model"] for each in written()] == ["fusion"] * 3
    assert run("info", "--json", "-w", workspace).stdout == before
    assert predict(workspace, "--remove", "--dry-run").stdout == "Would remove 3 predictions.\n"
    assert predict(workspace, "--remove").stdout == "Removed 3 predictions.\n"
    assert written() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--top", 0], "give a least score"),
        (["--use", "facts"], "predict nothing"),
        (["--relation", "border"], "borders"),
        (["--write", "--remove"], "choose one"),
        (["--remove", "--relation", "borders"], "no filter"),
    ],
)
def test_mistakes_get_a_message(fused, arguments, message):
    result = run("predict", "-w", fused, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_calibration_benchmark_reports_bins_and_draws_them(fused, tmp_path):
    report = json.loads(
        run("bench", "calibration", "--top", 1000, "--out", tmp_path, "--json", "-w", fused).stdout
    )
    assert [each["predictions"] for each in report["bins"]] == [100] * 10
    assert report["bins"][0]["found"] > report["bins"][-1]["found"]
    assert (tmp_path / "reliability.png").read_bytes().startswith(b"\x89PNG")
