import csv
import io
import json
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
    assert list(first) == ["ids", "names", "score", "bounds", "known", "proof"]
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
    script += "print({'torch', 'numba', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
