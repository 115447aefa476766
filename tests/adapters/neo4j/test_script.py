from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from reasoner.adapters.neo4j.script import Step, called_plugins, named_files, parse_script, read_script
from reasoner.errors import InputError

PATH = Path("my.cypher")


@pytest.mark.parametrize(
    "statement",
    [
        "RETURN 'a;b', \"c;d\" AS `e;f`",
        r"RETURN 'it\'s; \\', 1",
        "RETURN 1 AS `a``;b\\`",
        "RETURN 1 // not here; it's a comment\n + 4 / 2",
        "RETURN /* nor; 'here\n */ 'http://example.org/*'",
        "MATCH (n\n:begin) RETURN n",
    ],
)
def test_a_semicolon_ends_a_statement_only_outside_strings_names_and_comments(statement):
    steps = parse_script(f"// it's; a title\n/* ; */ {statement};;\nRETURN 2\n", PATH)
    assert steps == [Step(2, "cypher", statement), Step(3 + statement.count("\n"), "cypher", "RETURN 2")]


def test_commands_take_a_line_or_a_bracket():
    script = """:USE `neo4j`
        :begin // now
        :param a => 'x; // y';
        :param {b: [1, // one
                    2]}
        :params `c d`: 3
        :commit
        :auto RETURN 1;
        :exit
        never 'read
    """
    assert [
        (step.line, step.command, " ".join(step.text.split())) for step in parse_script(script, PATH)
    ] == [
        (1, "use", "neo4j"),
        (2, "begin", ""),
        (3, "param", "{`a`: 'x; // y'}"),
        (4, "param", "{b: [1, 2]}"),
        (6, "param", "{`c d`: 3}"),
        (7, "commit", ""),
        (8, "cypher", "RETURN 1"),
    ]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("RETURN 1;\nRETURN\n'a;", "line 3: a string.* never closed"),
        ("RETURN 1;\n/* a", "line 2: a string.* never closed"),
        (":param a => `b", "line 1: a string.* never closed"),
        (":begin\nRETURN 1;", "line 1: this :begin has no :commit"),
        (":begin\n:begin", "line 2: the transaction of line 1 is still open"),
        (":begin CREATE (n)\n:commit", "line 1: :begin takes a line of its own"),
        ("\n:commit", "line 2: :commit has no :begin"),
        (":source other.cypher", "line 1: :source is not supported"),
        (":param a", "line 1: write :param name => value"),
    ],
)
def test_a_malformed_script_is_refused_with_its_line(script, message):
    with pytest.raises(InputError, match=message):
        parse_script(script, PATH)


def test_a_script_saved_on_windows_reads_the_same(tmp_path):
    script, path = ":begin\nCREATE (:A {name: 'é\nf'});\n:commit\n", tmp_path / "s.cypher"
    path.write_text(script, "utf-8-sig", newline="\r\n")
    assert read_script(path, "utf-8") == parse_script(script, path)
    path.write_text(script, "cp1252")
    assert read_script(path, "cp1252") == parse_script(script, path)
    with pytest.raises(InputError, match="--encoding"):
        read_script(path, "utf-8")


def test_the_files_that_a_script_names_are_found():
    script = """:param f => "b.TSV"
        LOAD CSV FROM 'file:///in/a%20b.txt' AS row CREATE ({url: 'https://example.org/c.csv'}); // 'd.csv'"""
    assert named_files(parse_script(script, PATH)) == {"b.TSV", "in/a b.txt"}


def test_calls_of_plugins_are_found_only_in_code():
    script = """MATCH (apoc) WHERE apoc.name IN (['apoc.a()']) RETURN apoc.`gds.b()`, my.apoc.c(); // apoc.d()
        call gds.list;
        :param id => apoc.create.uuid ()
        CALL apoc.help('x')"""
    assert called_plugins(parse_script(script, PATH)) == {"gds": 2, "apoc": 3}


def test_any_text_gives_steps_or_our_own_error():
    random = Random(0)
    pieces = [*";'\"`\\/*\n:{}[] a", "//", "/*", "*/", ":begin", ":commit", ":param ", "=>", ":use", ":auto"]
    parsed = 0
    for _ in range(5000):
        script = "".join(random.choices(pieces, k=random.randint(0, 12)))
        with suppress(InputError):
            steps = parse_script(script, PATH)
            named_files(steps)
            assert all(step.text in script for step in steps if step.command == "cypher")
            parsed += 1
    assert parsed > 500
