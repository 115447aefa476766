from datetime import UTC, date, datetime

import pytest

from reasoner import QueryError
from reasoner.grammar import parse, resolve, unparse
from reasoner.grammar.definitions import Definitions
from reasoner.grammar.expression import Constant, Variable
from reasoner.grammar.formula import Atom, Equal, Exists, HasType
from reasoner.graph import GraphBuilder

X, Y = Variable("x"), Variable("y")


@pytest.fixture(scope="module")
def shop():
    builder = GraphBuilder()
    builder.add_fact("ann", "buys", "tea")
    builder.add_fact_property("quantity", [(0, 2)])
    for name, value in {"price": 1.5, "title": "Tea", "added": date(2020, 1, 1), "tags": ["a"]}.items():
        builder.add_property(name, [("tea", value)])
    return builder.build()


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("?x : exists ?y.knows(?x, ?y)", Exists(Y, Atom("knows", X, Y))),
        ("?x : exists ?y.2(?x, ?y)", Exists(Y, Atom("2", X, Y))),
        ("?x : ?x = 2000", Equal(X, Constant("2000"))),
        ("?x : 1e5 != ?x", Equal(Constant("1e5"), X, negated=True)),
        ("?x : ?x = true", Equal(X, Constant("true"))),
        ("?x : count(?x)", HasType("count", X)),
        ("?x : (sum(?x))", HasType("sum", X)),
        ("?x : as\u0301(?x)", HasType("as\u0301", X)),
    ],
)
def test_a_query_of_the_first_release_keeps_its_meaning(text, formula):
    assert (parse(text).formula, parse(text).selection) == (formula, None)


@pytest.mark.parametrize("word", ["order", "by", "having", "in", "contains", "starts", "as", "DESC", "count"])
def test_the_new_words_remain_good_names(word):
    query = parse(
        f"?x, ?x.{word} : {word}(?x, {word}) and {word}(?x) and ?x = {word} order by ?x.{word} desc"
    )
    assert query.formula.operands == (
        Atom(word, X, Constant(word)),
        HasType(word, X),
        Equal(X, Constant(word)),
    )
    assert [(key.expression.name, key.descending) for key in query.selection.order] == [(word, True)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("?x : ?x.a-1-2*?x.b/4>-3", "?x : ((?x.a - 1) - ((2 * ?x.b) / 4)) > (-3)"),
        ("?x : (?x.a + 1) * 2 ≥ 1E2 and (?x.a <> 1)", '?x : ((?x."a" + 1) * 2 >= 100.0) and ?x.a != 1'),
        ('?x : not ?x.a STARTS\nWITH "b" or ?x.b = TRUE', '?x : (not (?x.a starts with "b")) or ?x.b = true'),
        (
            "COUNT(?x) as n : a(?x) HAVING n > 1 ORDER BY n ASC",
            "count(?x) as n : a(?x) having count(?x) > 1 order by n",
        ),
        ('sum(?x.a) as "a b" : a(?x) order by "a b"', 'sum(?x.a) as "a b" : a(?x) order by sum(?x.a)'),
        ("?x : exists ?y . r(?x, ?y) order by ?x", "?x : (exists ?y . r(?x, ?y)) order by ?x"),
    ],
)
def test_spellings_and_brackets_that_mean_the_same(typed, meant):
    assert parse(typed) == parse(meant) == parse(unparse(parse(typed)))


def test_one_is_not_true_nor_a_float():
    assert len({parse(f"?x : ?x.a = {each}") for each in ("1", "1.0", "true", '"1"')}) == 4


def test_a_value_is_named_by_its_item_without_question_marks():
    query = parse('?m.year, count(?m), ?m."a?", -?m.b, sum(r(?m, Ann).q * (?m.p + 1)), ?m.c as d : a(?m)')
    names = ["m.year", "count(m)", 'm."a?"', "-m.b", "sum(r(m, Ann).q * (m.p + 1))", "d"]
    assert [item.name for item in query.selection.items] == names


def test_iso_text_is_a_date_beside_a_date_alone(shop):
    def right(text):
        return resolve(parse(f"?x : {text}"), shop).formula.right.value

    assert right('?x.ADDED > "2020-03-04"') == date(2020, 3, 4)
    assert right('?x.added in ["2020-03-04T12:00+02:00"]') == (datetime(2020, 3, 4, 10, tzinfo=UTC),)
    assert right('?x.title > "2020-03-04"') == "2020-03-04"


@pytest.mark.parametrize(
    ("text", "at", "message"),
    [
        ("?x : ?x.prise > 1", "prise", 'did you mean "price"'),
        ("?x : ?x.zzz > 1", "zzz", "they have price, title"),
        ("?x : ?x.quantity > 1", "quantity", r"buys\(\?x, \?y\).quantity"),
        ("?x : buys(?x, tea).price > 1", "buys", r"entities have one"),
        ('?x : ?x.price > "1"', ">", "has the type float"),
        ("?x : 7 = ?x.tags", "=", "has the type list of text"),
        ("?x : ?x.added > 2020-01-01", ">", "type date.*quoted ISO text"),
        ('?x : ?x.added > "03/04/2020"', ">", "type date.*quoted ISO text"),
        ('?x : ?x.price in [1, "a"]', "in [", "has the type float"),
        ("?x : ?x.price = ?x.title", "=", "type float.*type text"),
        ('?x : ?x.price contains "1"', "contains", "needs text"),
        ("?x : ?x.title + 1 > 2", "+", "needs a number.*type text"),
        ("?x : ?x.title = Tea", "Tea", "double quotes"),
        ("?x : ?x.title = ?x", "=", "is an entity"),
        ("?x : ?x < 3", "<", "needs a property"),
        ("?x : ?x.price in [?x]", "?x]", "a list holds only"),
        ("?x : ?x.price < 1e999", "1e999", "too large"),
        ("?x : ?x.price = null", "null", "missing value"),
        ("?x : ?x.price is null", "is", "missing value"),
        ("?x : buys(?x, tea) limit 3", "limit", "--top"),
        ("count(*) : buys(?x, tea)", "*", r"count\(\?x\)"),
        ("avg(?x.title) : buys(?y, ?x)", "avg", "needs a number"),
        ("median(?x.price) : buys(?y, ?x)", "median", "not an aggregate"),
        ("max(count(?x)) : buys(?y, ?x)", "max", "cannot hold another"),
        ("expected(?x.price) : buys(?y, ?x)", "expected", "one variable"),
        ("?y.title, expected(?x) : buys(?y, ?x)", "expected", r"add \?y to the head"),
        ("count(?z) : buys(?y, ?x)", "count", "does not occur free"),
        ("?x.price as p, ?x.title as p : buys(?y, ?x)", "title", "twice"),
        ("?x as who : buys(?x, tea)", "who", "only a value"),
        ("?y : buys(?y, ?x) order by ?x.price", "price", "may differ within one row"),
        ("?y : buys(?y, ?x) order by 1", "1", "sort by an item"),
        ("?y : buys(?y, ?x) having n > 1", "n >", "nor a name given by 'as'"),
        (": buys(?y, ?x) order by ?x", ":", "no rows"),
    ],
)
def test_a_mistake_is_named_and_shown_where_it_is(shop, text, at, message):
    with pytest.raises(QueryError, match=message) as caught:
        resolve(parse(text), shop)
    assert text[caught.value.column - 1 :].startswith(at)


@pytest.mark.parametrize("sum_", ["?x.a" + "+1" * 20_000, "-" * 20_000 + "?x.a"], ids=["long", "deep"])
def test_an_expression_past_the_limit_is_refused(sum_):
    with pytest.raises(QueryError, match="limit of 200"):
        parse(f"?x : {sum_} > 0")


def test_a_named_query_may_compare_but_not_select(shop):
    named = Definitions().adding("cheap", parse('?p : ?p.price < 2 and ?p.added > "2019-01-01"'), shop)
    assert unparse(named.resolve(parse("count(?x) : cheap(?x)"), shop)) == (
        'count(?x) : ?x.price < 2 and ?x.added > "2019-01-01"'
    )
    with pytest.raises(QueryError, match="only variables"):
        named.adding("total", parse("?x, count(?y) : buys(?x, ?y)"), shop)
