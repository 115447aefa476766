import os
import sys

import pexpect
import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from reasoner import Reasoner
from reasoner.cli.console.completion import QueryCompleter
from reasoner.cli.console.prompt import Highlighter
from reasoner.graph import GraphBuilder
from tests.command import run

SCRIPT = """\
/top 3
?x : borders(Chad, ?c) and
     capital_of(?x, ?c)
/explain 2
/whynot Paris
/plan
/cypher
/let near = ?a, ?b : borders(?a, ?m) and borders(?m, ?b) and ?a != ?b
/known on
?x : near(Portugal, ?x)
/known off
/min 0.99
count(?x) as n : borders(Chad, ?x)
/min off
count(?x) : City(?x)
/schema
/find buenos
/help
/quit
?x : never(?x)
"""


def test_piped_queries_and_commands_run_in_order(geography):
    result = run("console", "-w", geography, stdin=SCRIPT)
    assert result.returncode == 0, result.stderr
    rest = result.stdout
    for expected in (
        "known",
        "with ?c =",
        "The weakest link",
        "project ?c",
        "MATCH",
        "Defined near",
        "known",
        "known answers only: /min",
        "Country → Continent",
        "193 to 17100000",
        "Buenos Aires",
        "/whynot",
    ):
        assert expected in rest
        rest = rest[rest.index(expected) :]


def test_a_mined_rule_can_be_listed_and_asked(workspace):
    with Reasoner.open(workspace) as kg:
        kg.mine(relation="in_country", max_length=1, constants=False)
    result = run("console", "--use", "facts", "-w", workspace, stdin="/rules in_country\n/rule 1\n")
    assert "in_country(X,Y) <= capital_of(X,Y)" in result.stdout
    assert result.stdout.count("1.000   known") == 10


@pytest.mark.parametrize(
    "mistake",
    [
        "/nope",
        "/explain 1",
        "/top x",
        "/tnorm x",
        "/use x",
        "/whynot a",
        "/rules",
        "/let",
        "/timeout 0",
        "/min 2",
        "?x : a(",
    ],
)
def test_a_mistake_is_reported_and_the_console_goes_on(geography, mistake):
    result = run("console", "--use", "facts", "-w", geography, stdin=f"{mistake}\n\n: Country(Peru)\n")
    assert (result.returncode, result.stderr.count("error:"), result.stdout) == (2, 1, "Yes: 1.000, known.\n")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("/wh", ["/whynot"]),
        ("?x : li", ["linked(", '"lives in"(', "Lion("]),
        ("?x : Lion(?x) and (LIV", ['"lives in"(']),
        ('?x : "lives in"(?x, "new y', ['"New York"']),
        ("?x : Lion(?x) and ?x != par", ["Q1", "Q2"]),
        ("?who : Lion(?w", ["?who"]),
        ("/whynot ne", ['"New York"']),
        ("li", []),
        ("?x : ?x.", ['"birth year"', "born"]),
        ("?x, ?x.bo", ["born"]),
        ('?x : "New York"."b', ['"birth year"', "born"]),
        ('?x : "lives in"(?x, "a(b").s', ["since"]),
        ("?x : nothing(?x, ?y).", []),
        ("?x : exists ?y.li", ["linked(", '"lives in"(', "Lion("]),
        ("?x : ?x.born > 1.", []),
        ("?x : ?x.born = ne", []),
        ("?x, co", ["count("]),
        ("?x : Lion(?x) having m", ["min(", "max("]),
    ],
)
def test_completion_offers_what_fits_at_the_cursor(typed, offered):
    builder = GraphBuilder()
    builder.add_fact("Q1", "lives in", "New York")
    builder.add_type("Q2", "Lion")
    builder.add_fact_property("since", [(0, 2020)])
    for name in "born", "birth year":
        builder.add_property(name, [("Q1", 1990)])
    builder.entity_labels.update(Q1="Paris", Q2="Paris")
    completions = QueryCompleter(builder.build(), ["linked"]).get_completions(
        Document(typed), CompleteEvent()
    )
    assert [each.text for each in completions] == offered


def test_highlighting_tells_the_parts_apart_and_loses_no_text():
    line = '?x : order(?x, "a and b") AND not "un'
    tokens = Highlighter().lex_document(Document(line))(0)
    styles = {text: style for style, text in tokens}
    assert "".join(text for _, text in tokens) == line
    assert len({styles[each] for each in ("?x", "order", '"a and b"', "AND")}) == 4


def test_in_a_terminal_it_completes_continues_cancels_and_remembers(workspace):
    def start():
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
        arguments = ["-m", "reasoner", "console", "--use", "facts", "-w", str(workspace)]
        console = pexpect.spawn(
            sys.executable, arguments, env=environment, encoding="utf-8", timeout=60, dimensions=(40, 120)
        )
        console.expect("›")
        return console

    def enter(keys, expected):
        console.send(keys)
        console.expect(expected)

    console = start()
    enter("?x : borders(Portuga", "Portugal")
    enter("\t, ?x) or\r", "…")
    enter("Continent(?x)\r", r"Africa.*known[\s\S]*›")
    # A search of billions of steps, and a warning to show that the search has begun.
    enter("/top 0\r", "›")
    enter(
        "?a : ?a != ?b and ?b != ?c and ?c != ?d and ?d != ?a and ?a = ?c and ?a != ?c and not Country(?e)\r",
        "only under",
    )
    console.sendintr()
    console.expect(r"Cancelled[\s\S]*›")
    enter(": Country(Peru)\r", r"Yes[\s\S]*›")
    console.sendeof()
    console.expect(pexpect.EOF)
    assert console.wait() == 0

    console = start()
    enter("\x1b[A", "Peru")
    enter("\r", "Yes")
    console.close()
