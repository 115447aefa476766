import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from reasoner import Reasoner
from tests.command import run

ANCESTOR = "?a, ?d : parent(?a, ?d) or parent(?a, ?x) and ancestor(?x, ?d)"


@pytest.fixture
def line(tmp_path, monkeypatch):
    """A workspace of sixty generations."""
    monkeypatch.setenv("REASONER_WORKSPACE", str(tmp_path / "line"))
    with Reasoner.open() as kg:
        kg.load([(f"p{each}", "parent", f"p{each + 1}") for each in range(60)])
        yield kg


def test_a_definition_is_kept_listed_and_dropped(line):
    assert run("define", "ancestor", ANCESTOR).stdout == "Defined ancestor.\n"
    assert line.ask("count(?x) as n : ancestor(p10, ?x)")[0].values == {"n": 50}
    assert run("define", "--forbid", "loop", "?x : ancestor(?x, ?x)").returncode == 0
    assert json.loads(run("define", "--json").stdout)["definitions"] == [
        {"name": "ancestor", "query": ANCESTOR, "forbidden": False},
        {"name": "loop", "query": "?x : ancestor(?x, ?x)", "forbidden": True},
    ]
    assert "is used by 'loop'" in run("define", "--drop", "ancestor").stderr
    assert [run("define", "--drop", name).returncode for name in ("loop", "ancestor", "loop")] == [0, 0, 2]
    assert run("define").stdout == "Nothing is defined.\n"


def test_an_unsaved_definition_stays_with_its_reasoner(line):
    line.define("child", "?a, ?b : parent(?b, ?a)")
    assert len(line.ask("?x : child+(p3, ?x)")) == 3
    assert (run("ask", "?x : child(p3, ?x)").returncode, line.definitions()) == (2, [])


def test_a_long_path_is_shown_by_its_ends(line):
    shown = run("ask", ": parent+(p0, p60)", "--explain").stdout
    assert "parent(p0, p1)" in shown
    assert "… 10 more, which --json lists" in shown
    assert "parent(p59, p60)" in shown


def test_writers_at_once_lose_no_definition(line):
    def define(number):
        with Reasoner.open() as kg:
            kg.define(f"after{number}", f"?x : parent+(p{number}, ?x)", save=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(define, range(8)))
    assert len(line.definitions()) == 8


def test_a_damaged_file_is_named_and_left_as_it_is(line):
    (path := line.path / "definitions.json").write_text("[")
    result = run("define", "ancestor", ANCESTOR)
    assert (result.returncode, "definitions.json is damaged" in result.stderr, path.read_text()) == (
        2,
        True,
        "[",
    )


def test_the_console_runs_the_commands_of_the_shell_on_its_own_workspace(line, monkeypatch):
    monkeypatch.delenv("REASONER_WORKSPACE")
    typed = f"/define ancestor = {ANCESTOR.replace(' or ', ' or' + chr(10))}\n/reject p1 parent p2\n"
    typed += "count(?x) : ancestor(p0, ?x)\n/reject --undo p1 parent p2\ncount(?x) : ancestor(p0, ?x)\n"
    result = run("console", "-w", line.path, stdin=typed)
    assert (result.returncode, re.findall(r"^1 +(\d+)", result.stdout, re.MULTILINE)) == (0, ["1", "60"])
    for mistake, message in ("/accept --frob", "No such option"), ("/accept 'p1", "never closed"):
        result = run("console", "-w", line.path, stdin=mistake)
        assert (result.returncode, message in result.stderr) == (2, True)


@pytest.mark.parametrize(("command", "verdict"), [("/accept", "accepted"), ("/REJECT", "rejected")])
def test_the_console_gives_the_verdict_that_was_typed(line, command, verdict):
    assert run("console", stdin=f"{command} p0 parent p2").returncode == 0
    assert [each.verdict for each in line.verdicts()] == [verdict]
