import csv
import io
import json

import pandas as pd
import pytest

from reasoner import Reasoner
from tests.command import run

CANDIDATES = [
    ("Spain", "borders", "Peru"),
    ("Portugal", "borders", "Spain"),
    ("country/ES", "borders", "peru"),
    ("Portugal", "borders", "Spain"),
]


def score(workspace, path, text, *arguments):
    path.write_text(text)
    return run("score", path, "-w", workspace, *arguments)


def lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_rows_keep_their_order_and_repeats_in_every_form(geography, tmp_path):
    path, text = tmp_path / "facts.tsv", "".join("\t".join(row) + "\n" for row in CANDIDATES)
    found = lines(score(geography, path, text))
    assert [list(each) for each in found] == [["head", "relation", "tail", "names", "score", "known"]] * 4
    assert [(each["tail"], each["known"]) for each in found] == [
        ("country/PE", False),
        ("country/ES", True),
    ] * 2
    scores = [each["score"] for each in found]
    assert 0 < scores[0] == scores[2] < scores[1] == scores[3] == 1
    explained = lines(score(geography, path, text, "--explain", "--json"))
    assert [each["evidence"][0]["source"] for each in explained] == ["model", "fact"] * 2
    rows = csv.DictReader(io.StringIO(score(geography, path, text, "--csv").stdout))
    assert [float(row["score"]) for row in rows] == scores
    assert score(geography, path, text, "--table", "--explain").stdout.count("stored") == 2
    with Reasoner.open(geography) as kg:
        for given in (
            CANDIDATES,
            iter(CANDIDATES),
            pd.DataFrame(CANDIDATES, columns=["head", "relation", "tail"]),
        ):
            assert kg.score(given).to_frame()["score"].tolist() == scores
        assert len(kg.score([])) == 0


def test_a_file_is_read_with_the_options_of_load(geography, tmp_path):
    options = "--relation", "borders", "--columns", "head=b,tail=a"
    (found,) = lines(score(geography, tmp_path / "pairs.csv", "a;b\nSpain;Portugal\n", *options))
    assert found["names"] == ["Portugal", "borders", "Spain"]


def test_an_unknown_name_is_an_error_or_else_a_warning(geography, tmp_path):
    path, text = tmp_path / "facts.csv", "head,relation,tail\nSpain,borders,Peru\nSpian,borders,Peru\n"
    refused, skipping = score(geography, path, text), score(geography, path, text, "--skip-unknown")
    assert (refused.returncode, refused.stdout, len(lines(skipping))) == (2, "", 1)
    for result in (refused, skipping):
        assert 'fact 2: no entity is named "Spian"; did you mean "Spain"' in result.stderr


def test_a_rejected_fact_scores_nothing_and_is_not_predicted(workspace):
    with Reasoner.open(workspace) as kg:
        first, second = kg.predict(entity="Chad", top=2)
        kg.reject([(first.head, first.relation, first.tail), CANDIDATES[1]])
        assert [(each.score, each.known, each.evidence) for each in kg.score(first, CANDIDATES[1:2])] == [
            (0, False, ())
        ] * 2
        assert first.names not in [each.names for each in kg.predict(entity="Chad")]
        kg.accept(second)
        assert [(each.score, each.known) for each in kg.score(second)] == [(1, True)]


def test_with_no_predictor_the_user_is_told_why_scores_are_zero(tmp_path):
    with Reasoner.open(tmp_path / "plain") as kg:
        kg.load([("a", "r", "b", 0.4), ("b", "r", "c", 1, "test")])
    result = score(tmp_path / "plain", tmp_path / "facts.tsv", "a\tr\tb\nb\tr\tc\n")
    assert [(each["score"], each["known"]) for each in lines(result)] == [(0.4, True), (0, False)]
    assert "reasoner train" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "none.tsv"], "no such file"),
        (["score", "none.tsv", "--csv", "--table"], "choose one"),
        (["doubt", "--minutes", "0"], "above 0"),
        (["doubt", "--relation", "border"], "borders"),
        (["bench", "score", "--use", "facts"], "predicts nothing"),
        (["bench", "score", "nowhere"], "valid-negatives"),
    ],
)
def test_mistakes_get_a_message(geography, arguments, message):
    result = run(*arguments, "-w", geography)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
