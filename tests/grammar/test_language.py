from contextlib import suppress
from random import Random

import pytest

from reasoner import QueryError
from reasoner.grammar import parse, quote, resolve, unparse
from reasoner.grammar.definitions import Definitions
from reasoner.grammar.parser import ends_early
from reasoner.logic.known import known_answers
from tests.generators import graph_of, random_graph, random_query

FAMILY = graph_of(("ann", "parent", "bob"), ("bob", "parent", "cy"), ("cy", "parent", "di"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("?x : not a(?x) and b(?x) or c(?x)", "?x : ((not a(?x)) and b(?x)) or c(?x)"),
        (
            "?x : a(?x) and not exists ?y . r(?x, ?y) or b(?y)",
            "?x : a(?x) and (not (exists ?y . (r(?x, ?y) or b(?y))))",
        ),
        ("?x : (exists ?y . r(?x, ?y)) or b(?x)", "?x : (exists ?y . (r(?x, ?y))) or (b(?x))"),
        ("?x : ∃?y.r(?x,?y) ∧ ¬a(?y) ∨ b(?x)", "?x : EXISTS ?y . r(?x, ?y) AND Not a(?y) OR b(?x)"),
        ("?x : !a(?x) & ?x != c | b(?x)", '?x : not a(?x) and ?x ≠ "c" or b(?x)'),
        (": exists ?a, ?b . r(?a, ?b)", ": exists ?a . exists ?b . r(?a, ?b)"),
        (
            "?x : order(?x, android) and nothing(東京)",
            '?x : "order"(?x, "android") and "nothing"("\\u6771\\u4eac")',
        ),
    ],
)
def test_spellings_and_brackets_that_mean_the_same(typed, meant):
    assert parse(typed) == parse(meant)


def test_any_query_prints_as_text_that_parses_back():
    random = Random(0)
    graph = random_graph(random)
    for _ in range(300):
        query = random_query(random, graph)
        assert parse(unparse(query)) == query


@pytest.mark.parametrize("name", ["and", "NOT", "007", 'a"b\\', "two words", "/m/0x", "", "tab\t", "exists"])
def test_any_name_can_be_quoted(name):
    assert parse(f": r({quote(name)}, b)").formula.head.name == name


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        ("?x : r(?x, a) order(?x)", 1, 15, "found 'order'"),
        ("?x : r(?x,\n  New York)", 2, 7, "several words in double quotes"),
        ("?x : r(?x, and)", 1, 12, "also a keyword"),
        ('?x : r(?x, "open)', 1, 12, "never closed"),
        ('?x : r(?x, "\\q")', 1, 12, "JSON string"),
        ("?x : r(?x, a) and", 1, 18, "ends here"),
        ("r(?x, a)", 1, 1, "starts with its answer variables"),
        ("?x, ?z : r(?x, a)", 1, 5, r"\?z does not occur"),
        ("?x, ?x : r(?x, a)", 1, 5, "twice"),
        ("?x : r(?x, a-b)", 1, 13, "double quotes"),
        ("?x : parent(?x, anne)", 1, 17, 'did you mean "ann"'),
        ("?x : parnet(?x, ann)", 1, 6, 'did you mean "parent"'),
        ("?x : parent(?x)", 1, 6, "takes two arguments"),
    ],
)
def test_a_mistake_is_shown_with_its_line_column_and_a_caret(text, line, column, message):
    with pytest.raises(QueryError, match=message) as caught:
        resolve(parse(text), FAMILY)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert str(caught.value).splitlines()[-1] == " " * (column + 1) + "^"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("?x : " + "not " * 20_000 + "a(?x)", "64 levels"),
        ("?x : " + " and ".join(["a(?x)"] * 1001), "1,000"),
        ("?x0 : " + " and ".join(f"a(?x{each})" for each in range(65)), "variables than the limit of 64"),
        ("?x : " + " " * 100_000 + "a(?x)", "100,000 characters"),
    ],
    ids=["nesting", "atoms", "variables", "length"],
)
def test_a_query_past_a_limit_is_refused_by_name(text, limit):
    with pytest.raises(QueryError, match=limit):
        parse(text)


def test_a_query_at_the_limits_runs():
    chain = " and ".join(f"parent(?v{each}, ?v{each + 1})" for each in range(63))
    assert known_answers(resolve(parse(f"?v0 : {chain} or {'not ' * 62}?v0 = cy"), FAMILY), FAMILY) == {(2,)}


def test_garbled_queries_raise_only_our_own_error():
    random, parsed = Random(0), 0
    graph = random_graph(random)
    for _ in range(1500):
        text = list(unparse(random_query(random, graph, depth=2)))
        for _ in range(random.randint(1, 2)):
            place = random.randrange(len(text))
            text[place : place + random.randint(0, 2)] = random.choice(
                [*'()",.:?\\!=\n\0 ∃\ud800', " or ", "not "]
            )
        with suppress(QueryError):
            resolve(parse("".join(text)), graph)
            parsed += 1
    assert parsed > 10


def test_a_variable_that_is_only_negated_gets_a_warning(caplog):
    resolve(parse("?x : parent(?x, ?z) and not exists ?y . parent(?y, ?x)"), FAMILY)
    assert not caplog.text
    resolve(parse("?x : parent(?x, ?z) and not parent(?y, ?x)"), FAMILY)
    assert "not exists ?y" in caplog.text


def test_an_unfinished_query_is_told_from_a_wrong_one():
    assert [ends_early(text) for text in ("?x :", "?x : a(?x) and", "?x : a(?x)", "?x : a(?x))")] == [
        True,
        True,
        False,
        False,
    ]


def test_a_named_query_keeps_its_own_variables():
    named = Definitions().adding("grand", parse("?a, ?b : parent(?a, ?m) and parent(?m, ?b)"), FAMILY)
    named = named.adding("elder", parse("?m : grand(?m, ?a)"), FAMILY)
    for text, expected in (("?m : grand(ann, ?m)", {(2,)}), ("?m : elder(?m) and not grand(?m, di)", {(0,)})):
        assert known_answers(named.resolve(parse(text), FAMILY), FAMILY) == expected
    with pytest.raises(QueryError, match="takes two arguments"):
        named.resolve(parse("?x : grand(?x)"), FAMILY)
    with pytest.raises(QueryError, match="already a relation"):
        named.adding("parent", parse("?x : elder(?x)"), FAMILY)


def test_an_accent_matches_however_it_is_encoded():
    graph = graph_of(("Zo\u00eb", "knows", "Rene\u0301e"))
    query = resolve(parse(": knows(Zoe\u0308, Ren\u00e9e)"), graph)
    assert (query.formula.head.name, query.formula.tail.name) == ("Zo\u00eb", "Rene\u0301e")
