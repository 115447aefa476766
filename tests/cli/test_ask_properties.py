import csv
import io
import json
import subprocess
import sys
from datetime import date

import pytest

from reasoner import QueryError, Reasoner, ReasonerError
from reasoner.logic.aggregation import joins
from tests.command import run

ORDERS = """\
head,relation,tail,quantity,discount,split
ann,buys,tea,2,0.5,
ann,buys,tea,3,0,
ann,buys,jam,1,0,
bob,buys,tea,4,0,
bob,buys,tea,100,0,test
"""
PRODUCTS = """\
entity,price,added,note,tags
tea,10,2020-03-04,=1+1,"[""hot"", ""dry""]"
jam,-2,,[red]x,
oat,,2021-01-01,,
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "orders.csv").write_text(ORDERS)
    (folder / "products.csv").write_text(PRODUCTS)
    with Reasoner.open(folder / "workspace") as kg:
        kg.load(folder / "orders.csv", properties=folder / "products.csv")
        yield kg


def asked(kg, query, *flags):
    result = run("ask", query, *flags, "-w", kg.path)
    assert result.returncode == 0, result.stderr
    return result


def rows(kg, query, **options):
    return [(*each.names, *each.values.values()) for each in kg.ask(query, **options)]


def test_parallel_edges_stay_aligned_and_those_of_the_test_split_are_never_seen(shop):
    spent = "sum(buys(?c, ?p).quantity * (1 - buys(?c, ?p).discount) * ?p.price)"
    assert rows(shop, f"?c, {spent}, count(?p) : buys(?c, ?p)") == [("ann", 38, 2), ("bob", 40, 1)]
    assert rows(shop, "?c, buys(?c, tea).quantity : buys(?c, tea)") == [("ann", [2, 3]), ("bob", 4)]
    assert rows(shop, "?c : buys(?c, ?p).quantity * buys(?c, ?p).discount = 1.5") == []


def test_an_aggregate_counts_each_binding_of_its_own_variables_once(shop):
    assert rows(shop, "count(?c), count(?p), sum(?p.price), count(?p.tags) : buys(?c, ?p)") == [(2, 2, 8, 2)]
    assert rows(shop, "count(?p), sum(?p.price), avg(?p.price), max(?p.added) : ?p.price > 99") == [
        (0, 0, None, None)
    ]


def test_integers_become_floats_rather_than_overflow(shop):
    large = 2 * 10**18
    query = f"?p.price * {large}, sum(buys(?c, ?p).quantity * {large}) : buys(?c, ?p) and ?p = tea"
    assert rows(shop, query) == [(2e19, 1.8e19)]


def test_json_has_the_values_in_order_and_says_that_only_known_answers_count(shop):
    query = "?p.added, ?p, count(?c) as n, ?p.tags : buys(?c, ?p) and ?p.price < 20 order by ?p.added"
    result = json.loads(asked(shop, query, "--json", "--explain", "--top", "1").stdout)
    (answer,) = result.pop("answers")
    columns = ["p.added", "?p", "n", "p.tags"]
    assert result == {"variables": ["p"], "columns": columns, "exact": True, "more": True, "known_only": True}
    assert list(answer["values"].items()) == [("p.added", "2020-03-04"), ("n", 2), ("p.tags", ["hot", "dry"])]
    assert (answer["ids"], answer["score"], answer["known"]) == (["tea"], 1, True)
    assert (answer["proof"]["op"], answer["proof"]["count"]) == ("group", 2)
    assert answer["proof"]["children"][1]["children"][0]["children"][1] == {
        "op": "compare",
        "truth": 1,
        "comparison": "tea.price < 20",
        "values": {"p.price": 10},
        "children": [],
    }


def test_values_stay_text_in_a_table_and_in_csv(shop):
    query = '?p.note as "=a", ?p.price as score, ?p.added, ?p.tags : buys(?c, ?p) order by score'
    assert "[red]x" in asked(shop, query).stdout
    result = asked(shop, query, "--csv")
    assert [row[:5] for row in csv.reader(io.StringIO(result.stdout))] == [
        ["'=a", "score", "p.added", "p.tags", "score_"],
        ["[red]x", "-2", "", "", "1.0"],
        ["'=1+1", "10", "2020-03-04", '["hot", "dry"]', "1.0"],
    ]
    assert "known answers only" in result.stderr


def test_a_frame_keeps_integers_with_gaps_and_dates(shop):
    frame = shop.ask("?p, ?p.price, ?p.added : ?p.added = ?p.added order by ?p.price desc").to_frame()
    assert (list(frame["?p"]), str(frame["p.price"].dtype)) == (["tea", "oat"], "Int64")
    assert list(frame["p.added"]) == [date(2020, 3, 4), date(2021, 1, 1)]


def test_why_not_names_the_comparison_that_fails(shop, tmp_path):
    def weakest(query, entity):
        return asked(shop, query, "--why-not", entity, "--draw", tmp_path / "a.svg").stdout.splitlines()[-1]

    assert "tea.price < 0 (p.price is 10)" in weakest("?c : buys(?c, ?p) and ?p.price < 0", "bob")
    assert "quantity is 4)" in weakest("?c : buys(?c, ?p).quantity < 4", "bob")
    assert "(p.price is missing)" in weakest("?p, ?p.added : ?p.price < 0", "oat")
    assert "count(?p) > 1 (count(p) is 1)" in weakest("?c, count(?p) as n : buys(?c, ?p) having n > 1", "bob")
    assert "buys(jam, tea)" in weakest("count(?c) : buys(?c, tea)", "jam")


def test_no_count_is_given_unless_it_is_whole(shop, monkeypatch):
    with pytest.raises(QueryError, match="timeout"):
        shop.ask("count(?c) : buys(?c, ?p)", timeout=1e-9)
    with pytest.raises(ReasonerError, match="from 0 to 1"):
        shop.ask("count(?c) : buys(?c, ?p)", min_score=2)
    monkeypatch.setattr(joins, "MAX_BINDINGS", 1000)
    variables = [f"?v{each}" for each in range(10)]
    with pytest.raises(QueryError, match="limit of 1,000"):
        shop.ask(f"{', '.join(variables)} : {' and '.join(f'{x} = {x}' for x in variables)} order by ?v0")


def test_predicted_answers_are_counted_from_the_least_score_up_and_expected_sums_them_all(geography):
    with Reasoner.open(geography) as kg:
        formula = "borders(Chad, ?x) and ?x.population > 5000000"
        answers = kg.ask(f"?x : {formula}", top=0)
        least, known = answers[9].score, sum(each.known for each in answers)
        total = pytest.approx(sum(each.score for each in answers))
        assert rows(kg, f"count(?x), expected(?x) : {formula}") == [(known, total)]
        assert rows(kg, f"count(?x), expected(?x) : {formula}", known=True) == [(known, known)]
        assert len(kg.ask(f"?x : {formula}", top=0, min_score=least)) == 10 > known
        (row,) = kg.ask(f"count(?x) : {formula}", min_score=least)
        assert (row.values, row.score, row.known) == ({"count(x)": 10}, least, False)
        printed = json.loads(asked(kg, f"expected(?x) as n : {formula}", "--json").stdout)
        assert printed["answers"][0]["value_bounds"] == {"n": [total, total]}


def test_a_query_on_properties_waits_for_no_slow_library(shop):
    script = "import sys, reasoner; reasoner.Reasoner.open(sys.argv[1]).ask(sys.argv[2]); print(*sys.modules)"
    query = '?p.note, sum(buys(?c, ?p).quantity) as n : buys(?c, ?p) and ?p.added > "2020-01-01" order by n'
    loaded = subprocess.check_output([sys.executable, "-c", script, shop.path, query], text=True).split()
    assert "numpy" in loaded
    assert {"pandas", "pyarrow", "scipy", "torch", "numba", "networkx", "neo4j"}.isdisjoint(loaded)
