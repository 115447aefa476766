import csv
import io
import json
import re
import subprocess
import sys

import pytest

from reasoner import Reasoner
from tests.command import run

NEIGHBOURS = "?x : borders(Chad, ?c) and capital_of(?x, ?c) and not speaks(?c, English)"
ODD = ["[red]x", "=1+1", "<b>$a$</b>", "\x1b[2Jwipe", ":smile:", "@cmd", "-2+3"]


@pytest.fixture
def odd(tmp_path):
    with Reasoner.open(tmp_path / "odd") as kg:
        kg.load([("a", "r", name) for name in ODD] + [("a", "s", "b", 0.5), ("b", "s", "c", 0.8)])
        kg.load([("a", "s", "hidden")], split="test")
        yield kg


def test_json_has_the_promised_keys_and_a_proof_that_mirrors_the_formula(geography):
    result = json.loads(run("ask", NEIGHBOURS, "--json", "--explain", "-w", geography).stdout)
    first, last = result["answers"][0], result["answers"][-1]
    assert (result["variables"], len(result["answers"])) == (["x"], 10)
    threatened = next(each for each in result["answers"] if "threat" in each)
    assert list(threatened) == ["ids", "names", "score", "bounds", "known", "values", "threat", "proof"]
    assert (first["known"], last["known"]) == (True, False)
    proof = first["proof"]
    assert (proof["op"], proof["variable"], proof["truth"]) == ("exists", "c", first["score"])
    borders, _, negation = proof["children"][0]["children"]
    assert (borders["head"], borders["relation"], borders["tail"]) == (
        "country/TD",
        "borders",
        proof["witness"],
    )
    assert borders["evidence"] == [{"source": "fact", "truth": 1.0}]
    assert negation["children"][0]["evidence"][0].items() >= {"source": "model", "model": "sphere"}.items()


@pytest.mark.parametrize(("tnorm", "score"), [("product", 0.4), ("godel", 0.5), ("lukasiewicz", 0.3)])
def test_without_a_model_confidences_are_the_truth_values(odd, tnorm, score):
    result = json.loads(
        run("ask", "?x : s(a, ?y) and s(?y, ?x)", "--tnorm", tnorm, "--json", "-w", odd.path).stdout
    )
    assert result["exact"]
    assert [(each["ids"], each["score"], each["known"]) for each in result["answers"]] == [
        (["c"], pytest.approx(score), True)
    ]


def test_known_answers_score_one_and_the_test_split_is_never_seen(odd):
    assert [(each.ids, each.score) for each in odd.ask("?x : s(a, ?x)", known=True)] == [(("b",), 1)]


def test_a_query_with_no_answer_variable_says_yes_or_no(odd):
    assert [run("ask", query, "-w", odd.path).stdout for query in (": s(a, b)", ": s(b, a)")] == [
        "Yes: 0.500, known.\n",
        "No.\n",
    ]


def test_names_stay_text_in_tables_proofs_csv_notebooks_and_plots(odd, tmp_path):
    shown = run("ask", "?x : r(a, ?x)", "--explain", "-w", odd.path).stdout
    assert all(shown.count(name.replace("\x1b", "\\x1b")) >= 2 for name in ODD)
    assert "\x1b" not in shown
    rows = list(csv.DictReader(io.StringIO(run("ask", "?x : r(a, ?x)", "--csv", "-w", odd.path).stdout)))
    assert [row["?x"] for row in rows] == ["'" * (name[0] in "=@-") + name for name in ODD]
    answers = odd.ask("?x : r(a, ?x)")
    assert answers.to_frame()["?x"].tolist() == ODD
    assert "&lt;b&gt;$a$&lt;/b&gt;" in answers._repr_html_()
    odd.draw_proof(answers[2], tmp_path / "proof.svg")
    assert "&lt;b&gt;$a$&lt;/b&gt;" in (tmp_path / "proof.svg").read_text()


def test_what_is_nearly_certain_is_never_shown_as_certain(tmp_path):
    image = tmp_path / "proof.svg"
    with Reasoner.open(tmp_path) as kg:
        kg.load([("a", "r", "b", 0.9999)])
    assert "0.999 " in run("ask", "?x : r(a, ?x)", "--draw", image, "-w", tmp_path).stdout
    assert ("b  0.999<" in image.read_text(), "r 0.999<" in image.read_text()) == (True, True)


@pytest.mark.parametrize(
    ("query", "entity", "verdict"),
    [
        ("?x : s(a, ?y) and s(?y, ?x)", "a", "The weakest link: s(b, a), at 0.000."),
        (
            "?x : s(?x, c) and not exists ?y . s(?y, ?x)",
            "b",
            "The strongest evidence against it: s(a, b), at 0.500.",
        ),
        ("?x : r(a, ?x)", "=1+1", "Nothing holds it back."),
    ],
)
def test_why_not_names_the_weakest_link(odd, query, entity, verdict):
    assert run("ask", query, "--why-not", entity, "-w", odd.path).stdout.splitlines()[-1] == verdict


def test_a_file_of_queries_gives_a_json_line_each_and_names_a_bad_line(odd, tmp_path):
    file = tmp_path / "queries.txt"
    file.write_bytes(b"\xef\xbb\xbf?x : s(a, ?x)\r\n\r\n# a comment\r\n: s(b, c)\r\n?x : s(nobody, ?x)\r\n")
    result = run("ask", "--file", file, "-w", odd.path)
    assert [json.loads(line)["answers"][0]["score"] for line in result.stdout.splitlines()] == [0.5, 0.8]
    assert result.returncode == 2
    assert "queries.txt, line 5: column 8: no entity" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a query or --file"),
        (["?x : s(a ?x)"], "line 1, column 10"),
        (["?x : s(a, ?x)", "--use", "nope"], "no model or rule set named 'nope'"),
        (["?x : s(a, ?x)", "--tnorm", "min"], "not a t-norm"),
        (["?x : s(a, ?x)", "--timeout", "0"], "above 0"),
        (["?x : s(a, ?x)", "--json", "--csv"], "one form of output"),
        (["?x : s(a, ?x)", "--draw", "proof.txt"], ".png, .svg or .pdf"),
        (["--file", "missing.txt"], "missing.txt"),
    ],
)
def test_a_mistake_exits_with_2_and_a_message(odd, arguments, message):
    result = run("ask", *arguments, "-w", odd.path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_help_and_stored_facts_do_without_the_slow_imports(odd):
    script = "import sys, reasoner.cli; assert 'numpy' not in sys.modules;"
    script += f"reasoner.Reasoner.open({str(odd.path)!r}).ask(': s(a, b)');"
    script += "print({'torch', 'numba', 'pandas', 'fastapi', 'mcp'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_every_form_of_output_says_that_there_are_more_answers(odd, tmp_path):
    query, notice = "?x : r(a, ?x)", "There are more known answers: --known --top 0 lists them all.\n"
    (tmp_path / "queries.txt").write_text(query)
    for top, more in ((len(ODD) - 1, True), (len(ODD), False)):
        for known in ([], ["--known"]):
            options = "--top", top, *known, "-w", odd.path
            assert run("ask", query, *options).stdout.endswith(notice) == more
            assert run("ask", query, "--csv", *options).stderr.partition("No model")[0] == notice * more
            assert json.loads(run("ask", query, "--json", *options).stdout)["more"] is more
            assert json.loads(run("ask", "--file", tmp_path / "queries.txt", *options).stdout)["more"] is more
        assert (
            "/top 0 lists" in run("console", "-w", odd.path, stdin=f"/top {top}\n{query}\n").stdout
        ) == more


def test_answers_that_are_left_out_are_called_known_only_if_one_is(geography):
    shown = run("ask", "?x : borders(Portugal, ?x)", "-w", geography).stdout
    assert shown.endswith("There are more answers: --top 0 lists them all.\n")


def test_a_known_answer_that_scores_nothing_is_not_lost_in_silence(odd):
    options = "--tnorm", "lukasiewicz", "-w", odd.path
    assert run("ask", "?x : s(a, ?x) and s(a, ?x)", *options).stdout.startswith(
        "No answers.\nThere are more known"
    )
    assert (
        run("ask", ": s(a, b) and s(a, b)", *options).stdout
        == "No.\nIt does hold on the stored facts alone.\n"
    )


def test_a_verdict_is_worded_by_its_score(odd, geography):
    for formula, workspace, verdict in [
        ("borders(Chad, Paris)", geography, r"Unlikely: \S+, predicted."),
        ("not borders(Chad, Tunisia)", geography, r"Yes: 0.9\d+, known.\nIt is threatened .*Tunisia.*"),
        ("not s(a, b)", odd.path, r"Likely: 0.500, predicted."),
        ("s(a, b) and s(b, c)", odd.path, r"Doubtful: 0.400, known."),
    ]:
        assert re.fullmatch(verdict, run("ask", f": {formula}", "-w", workspace).stdout.strip()), formula


def test_a_known_answer_names_the_prediction_that_threatens_it(geography):
    query = "?x : borders(Portugal, ?x) and not pays_in(?x, USD)"
    header, _, row, *_ = run("ask", query, "-w", geography).stdout.splitlines()
    assert (header.split()[-2:], "pays_in(Spain, " in row) == (["threatened", "by"], True)
    first, *others = json.loads(run("ask", query, "--json", "-w", geography).stdout)["answers"]
    assert first["threat"]["truth"] == pytest.approx(1 - first["score"], abs=0.01)
    assert not any("threat" in each for each in others)


@pytest.fixture
def hurried(tmp_path):
    """The options for a search that has time to try one entity, on a graph where all but e0 have a loop."""
    with Reasoner.open(tmp_path) as kg:
        kg.load([("e0", "r", "e1"), *((f"e{at}", "r", f"e{at}") for at in range(1, 5))])
    return "--timeout", 1e-9, "-w", tmp_path


def test_what_a_timeout_leaves_open_is_called_neither_known_nor_predicted(hurried):
    query = "?x : not exists ?y . r(?x, ?y) and r(?y, ?x)"
    shown = run("ask", query, *hurried).stdout
    assert ("unsettled" in shown, "predicted" in shown) == (True, False)
    assert json.loads(run("ask", query, "--json", *hurried).stdout)["answers"][-1]["settled"] is False
    known = run("ask", query, "--known", *hurried)
    assert (known.stdout, "timeout" in known.stderr) == ("No answers were found.\n", True)
    why_not = run("ask", query, "--why-not", "e4", *hurried)
    assert ("unsettled" in why_not.stdout, "any score from 0.000 to 1.000" in why_not.stderr) == (True, True)
    assert run("ask", ": r(?x, ?y) and r(?y, ?x) and ?x != e1", *hurried).stdout.startswith("Undecided")


def test_planning_stops_at_the_timeout(hurried):
    shown = run("ask", "?x, ?y : r(?x, ?y)", "--plan", *hurried).stdout
    assert shown.endswith("for each ?y: not planned: stopped at the timeout of 1e-09 s\n")
