"""Any name, on a terminal and in any encoding."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from reasoner import Reasoner
from reasoner.cli.console.completion import QueryCompleter
from reasoner.grammar import quote
from reasoner.plotting import charts
from reasoner.rules import RuleSet
from tests.command import run, run_in_terminal, run_redirected

CONTROLS = ["\x1b[2Jwipe", "c1\x9b31m", "del\x7f", "bell\x07\x00", "over\rwrite", "next\x85line"]
NAMES = [*CONTROLS, "two\nlines", "Łódź", "東京😀", "café", "not\uffffxml"]
RELATION = "ś\x1b]0;title\x07\x9c"
OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
QUERY = "?x : r(a, ?x)"
COMMANDS = {
    "table": ["ask", QUERY, "--top", 0, "--explain"],
    "csv": ["ask", QUERY, "--top", 0, "--csv"],
    "json": ["ask", QUERY, "--top", 0, "--json", "--explain"],
    "why not": ["ask", QUERY, "--why-not", CONTROLS[0]],
    "plan": ["ask", f"?x : {quote(RELATION)}(?x, {quote(CONTROLS[1])})", "--plan"],
    "cypher": ["ask", f"?x : {quote(RELATION)}(?x, {quote(CONTROLS[1])})", "--cypher"],
    "error": ["ask", '?x : r("c1\x9b31", ?x)'],
    "paths": ["info", "--paths", "r"],
    "rules": ["rules", "--examples"],
    "console": ["console"],
}


@pytest.fixture(scope="module")
def kg(tmp_path_factory):
    with Reasoner.open(tmp_path_factory.mktemp("names")) as opened:
        opened.load([("a", relation, name) for relation in ("r", RELATION) for name in NAMES])
        assert run("rules", "--add", f"{quote(RELATION)}(X,Y) <= r(X,Y)", "-w", opened.path).returncode == 0
        yield opened


@pytest.mark.parametrize("arguments", COMMANDS.values(), ids=COMMANDS)
def test_a_terminal_is_shown_control_characters_and_never_sent_them(kg, arguments):
    shown = run_in_terminal(*arguments, "-w", kg.path, stdin="/schema\n/find e\n")
    assert not OBEYED.search(shown)
    assert re.search(r"\\(x|u00)(1b|9b)", shown), shown


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("arguments", [*COMMANDS.values(), ["ask", "--help"]], ids=[*COMMANDS, "help"])
def test_no_command_needs_utf_8(kg, arguments, encoding):
    result = run_redirected(*arguments, "-w", kg.path, encoding=encoding, stdin=b"/schema\n")
    assert result.returncode == 2 * (arguments == COMMANDS["error"])


def test_a_table_escapes_what_the_encoding_lacks_and_keeps_its_columns(kg):
    lines = run_redirected("ask", QUERY, "--top", 0, "-w", kg.path, encoding="cp1252").stdout.splitlines()
    rows = [line for line in lines if b"known" in line]
    assert {rb"\u0141" + "ód".encode("cp1252") + rb"\u017a", "café".encode("cp1252")} <= {
        *b" ".join(rows).split()
    }
    assert len({row.index(b"known") for row in rows}) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
def test_json_and_csv_lose_nothing_on_the_way_to_a_file(kg, encoding):
    printed = run_redirected(*COMMANDS["json"], "-w", kg.path, encoding=encoding).stdout
    (line,) = printed.decode(encoding).splitlines()
    assert [each["ids"][0] for each in json.loads(line)["answers"]] == NAMES
    assert json.loads(printed) == json.loads(line)
    printed = run_redirected(*COMMANDS["csv"], "-w", kg.path, encoding=encoding).stdout
    assert [row[0] for row in csv.reader(io.StringIO(printed.decode(), newline=""))] == ["?x", *NAMES]
    assert printed.endswith(b"True\r\n")


def test_piped_input_in_another_encoding_gets_a_message(kg):
    result = run_redirected("console", "-w", kg.path, encoding="ascii", stdin=": r(a, café)\n".encode())
    assert (result.returncode, b"the input is not ascii text" in result.stderr) == (2, True)


def test_completion_shows_and_inserts_escapes_that_name_the_entity(kg):
    (offer,) = QueryCompleter(kg.graph, []).get_completions(Document("?x : r(?x, c1"), CompleteEvent())
    assert not OBEYED.search(offer.text + offer.display_text)
    assert kg.ask(f"?x : r(?x, {offer.text})", known=True)[0].ids == ("a",)


def svg_text(path):
    return "".join(ElementTree.parse(path).getroot().itertext())


@pytest.mark.filterwarnings("error")
def test_a_drawn_proof_is_well_formed_svg(kg, tmp_path):
    atoms = " and ".join(f"{quote(RELATION)}(a, {quote(name)})" for name in NAMES)
    kg.draw_proof(kg.ask(f"{QUERY} and {atoms}", known=True)[0], tmp_path / "proof.svg")
    assert all(each in svg_text(tmp_path / "proof.svg") for each in (r"\x1b[2Jwipe", r"\uffff", "東京😀"))


def test_the_ticks_title_and_legend_of_a_chart_are_well_formed_svg(tmp_path):
    charts.bar_chart(["tick\x01"], {"legend\x02": [1]}, "label\x03", "title\x04", tmp_path / "bars.svg")
    assert all(rf"\x0{code}" in svg_text(tmp_path / "bars.svg") for code in range(1, 5))


@pytest.mark.parametrize("format", ["amie", "anyburl"])
def test_a_rule_file_is_escaped_on_a_terminal_and_whole_in_a_file(kg, format, tmp_path):
    arguments = "rules", "--format", format, "-w", kg.path
    assert not OBEYED.search(run_in_terminal(*arguments))
    (tmp_path / "rules.txt").write_bytes(run_redirected(*arguments, encoding="ascii").stdout)
    assert [rule.relation for rule in RuleSet.load(tmp_path / "rules.txt", kg.graph)] == [RELATION]
