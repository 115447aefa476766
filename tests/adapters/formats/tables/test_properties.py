"""Columns that become properties, of entities and of facts."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest

from reasoner import InputError, read_graph
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_inputs
from tests.contents import facts_of, properties_of, types_of

DAY = date(1815, 12, 10)


def held(**entities):
    return {name: shown(**values) for name, values in entities.items()}


def shown(**values):
    return sorted((name, repr(value)) for name, value in values.items())


def edges_of(graph):
    return {owner[:3]: each for owner, each in properties_of(graph).items() if isinstance(owner, tuple)}


def read(*inputs, **options):
    return read_inputs(inputs, ReadOptions.of(**options))


def test_each_other_column_of_a_node_table_is_a_property_and_so_are_its_key_and_label(file, warnings):
    path = file("filmId,title,zip,released,seen\n1,1917,007,2019,TRUE\n2,300,12,NA,\n")
    graph, skipped, (account,) = read(properties=path, node_type="Film")
    assert properties_of(graph) == {
        "Film:1": shown(filmId=1, title="1917", zip="007", released=2019, seen=True),
        "Film:2": shown(filmId=2, title="300", zip="12"),
    }
    assert "Properties: filmId (integer), title (text), zip (text), released (integer), seen" in str(account)
    assert (skipped, account.left_out, warnings()) == ({}, [], [])


def test_a_row_that_holds_the_words_of_a_header_is_data(file):
    graph = read_graph(properties=file("id,a,b\nx,node,label\n"))
    assert properties_of(graph) == held(x={"id": "x", "a": "node", "b": "label"})


def test_a_node_table_may_be_quoted_between_tabs_as_r_writes_it(file):
    graph = read_graph(properties=file('"who"\t"born"\n"a"\t1815\n', "nodes.tsv"))
    assert properties_of(graph) == held(a={"who": "a", "born": 1815})


def test_semicolons_allow_decimal_commas_and_leave_a_lone_point_in_doubt(file, warnings):
    graph = read_graph(properties=file("entity;price;sold\na;1,5;1.200\n"))
    assert properties_of(graph) == held(a={"price": 1.5, "sold": "1.200"})
    assert "'1.200' could be 1.2 or 1200" in warnings()[0]


@pytest.mark.parametrize(
    ("heading", "cell", "value"),
    [
        ("x:int", "007", 7),
        ("x:long", "1999.0", 1999),
        ("x:int", "1.815", 1815),
        ("x:int", "5.000", 5),
        ("x (integer)", '"1,815"', 1815),
        ("x:float", "1e5", 1e5),
        ("x:double", "2", 2.0),
        ("x:boolean", "True", True),
        ("x:string", "1815-12-10", "1815-12-10"),
        ("x:date", "10 December 1815", DAY),
        ("x:localdatetime", "2020-03-04T10:00", datetime(2020, 3, 4, 10)),
        ("x:datetime", "2020-03-04T10:00", datetime(2020, 3, 4, 10, tzinfo=UTC)),
        ("x:DateTime{timezone:Europe/Stockholm}", "2020-03-04T10:00", datetime(2020, 3, 4, 9, tzinfo=UTC)),
        ("x:datetime{timezone:+02:00}", "2020-03-04T10:00", datetime(2020, 3, 4, 8, tzinfo=UTC)),
        ("x:duration", "P14D", "P14D"),
        ("x:string[]", "1;b", ["1", "b"]),
        ("x:int[]", "[1]", [1]),
        ("x (text)", "12", "12"),
        ("x (list of float)", "1; 2", [1.0, 2.0]),
    ],
)
def test_a_heading_may_declare_a_type(file, warnings, heading, cell, value):
    nodes = file(f"key:ID(S),{heading},junk:IGNORE,:LABEL\na,{cell},1,T\n", "nodes.csv")
    links = file(f":START_ID(S),:END_ID(S),{heading},:IGNORE,:TYPE\na,a,{cell},1,r\n")
    graph, _, accounts = read(nodes, links)
    fact = "S:a", "r", "S:a", "train", None
    assert properties_of(graph) == {"S:a": shown(key="a", x=value), fact: [shown(x=value)]}
    assert [each.left_out for each in accounts] == [["junk:IGNORE"], [":IGNORE"]]
    assert warnings() == []


def test_a_column_that_belies_its_heading_keeps_every_cell(file, warnings):
    graph = read_graph(file(":ID,n:int,dc:date\na,1,2\nb,1.5,\n"))
    assert properties_of(graph) == held(a={"n": 1.0, "dc:date": 2}, b={"n": 1.5})
    assert "'n' is declared as integer" in warnings()[0]


def test_apocs_one_table_has_the_properties_of_both_entities_and_facts(file, warnings):
    graph = read_graph(
        file('_id,_labels,name,n,_start,_end,_type,n,roles\n0,:P,Ada,x,,,,,\n,,,,0,0,r,1,"[""Neo""]"\n')
    )
    assert properties_of(graph)["0"] == shown(name="Ada", n="x")
    assert edges_of(graph) == {("0", "r", "0"): [shown(n=1, roles=["Neo"])]}
    assert warnings() == []


def test_kgxs_lists_are_lists_and_its_categories_are_types(file):
    graph = read_graph(file("id\tcategory\txref\tnote\nX:1\tbiolink:Gene\tA:1|B:2\ta|b\n", "nodes.tsv"))
    assert properties_of(graph) == {"X:1": shown(id="X:1", xref=["A:1", "B:2"], note="a|b")}
    assert types_of(graph) == {("X:1", "biolink:Gene")}


def test_an_entity_whose_rows_disagree_keeps_the_last_value_with_a_warning(file, warnings):
    graph = read_graph(properties=file("entity,n,m\na,1,5\na,2,\nb,3,\nb,3,\n"))
    assert properties_of(graph) == held(a={"n": 2, "m": 5}, b={"n": 3})
    (warning,) = warnings()
    assert "the n of 'a' is '1' and '2'. The last" in warning


def test_a_last_row_of_totals_is_suspect(file, warnings):
    read_graph(properties=file("id,n\na,1\nb,2\nTotal,3\n"), node_type="T")
    assert "its last row is read as the entity 'Total'" in warnings()[0]


def test_repeated_and_empty_headings_lose_nothing(file, warnings):
    graph = read_graph(file(",head,relation,tail,n,n,,n_2\n0,a,r,b,1,2,3,4\n"))
    assert edges_of(graph) == {("a", "r", "b"): [shown(n=1, n_3=2, column_7=3, n_2=4)]}
    assert "column 6 is the property 'n_3'" in warnings()[0]


def test_parallel_edges_keep_their_values_and_are_no_repeats(file):
    graph, skipped, (account,) = read(file("from,type,to,n\na,r,b,1\na,r,b,1\na,r,b,2\nb,r,a,\nb,r,a,\n"))
    assert edges_of(graph) == {("a", "r", "b"): [shown(n=1), shown(n=1), shown(n=2)]}
    assert skipped == {"repeated facts": 1}
    assert "Properties of facts: n (integer)." in str(account)


def test_a_weight_is_a_property_only_where_it_is_no_confidence(file):
    rows = "source,target,weight,n\na,b,0.5,1\nb,c,NA,2\nc,d,7,3\n"
    assert edges_of(read_graph(file(rows), relation="r")) == {
        ("a", "r", "b"): [shown(weight=0.5, n=1)],
        ("b", "r", "c"): [shown(n=2)],
        ("c", "r", "d"): [shown(weight=7.0, n=3)],
    }
    graph = read_graph(file("source,target,weight\na,b,0.5\n"), relation="r")
    assert (facts_of(graph).pop()[3], properties_of(graph)) == (0.5, {})


def test_values_stay_with_their_facts_when_rows_are_dropped_or_doubled(file):
    rows = "Source,Target,Type,Id,Label,negated,n\na,b,Directed,0,r,true,1\nb,c,Undirected,1,r,false,2\n"
    graph = read_graph([("x", "r", "y")], file(rows))
    assert edges_of(graph) == {("b", "r", "c"): [shown(n=2)], ("c", "r", "b"): [shown(n=2)]}


def test_the_label_of_an_end_is_a_property_of_that_entity(file):
    graph = read_graph(file("head_id,head_name,relation,tail_id,tail_name\na,Ada,r,b,7\n"))
    assert properties_of(graph) == held(a={"name": "Ada"}, b={"name": "7"})


def test_matching_labels_carries_properties_along(file):
    nodes = file("entity,name,n\nq1,Ada,1\n", "nodes.csv")
    graph = read_graph(file("head,relation,tail,m\nAda,r,b,2\n"), properties=nodes, match_labels=True)
    assert properties_of(graph)["q1"] == shown(name="Ada", n=1)
    assert edges_of(graph) == {("q1", "r", "b"): [shown(m=2)]}


def test_parquet_json_lines_and_frames_keep_their_own_types(file, tmp_path):
    columns = {"entity": "a", "zip": "12", "x": 2.0, "ok": True, "sizes": [1, 2], "born": "1815-12-10"}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([columns]), tmp_path / "nodes.parquet")
    lines, array = file(f"\n{json.dumps(columns)}\n", "nodes.jsonl"), file(json.dumps([columns]), "n.json")
    for table in (tmp_path / "nodes.parquet", lines, array, pd.DataFrame([columns]).set_index("entity")):
        values = {"zip": "12", "x": 2.0, "ok": True, "sizes": [1, 2], "born": DAY}
        assert properties_of(read_graph(properties=table)) == held(a=values)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{"id": 1}\n{"id": }', "line 2: this is not JSON"),
        ("7", "row 1: expected an object"),
        ('{"type": "node", "id": "0", "labels": []}', "apoc.export.csv.all"),
    ],
)
def test_json_that_is_no_table_is_refused(file, content, problem):
    with pytest.raises(InputError, match=problem):
        read_graph(file(content, "nodes.jsonl"))


def test_a_workbooks_cells_have_the_types_that_they_show(tmp_path):
    book = openpyxl.Workbook()
    for row in (["entity", "born", "x", "ok", "code"], ["a", DAY, 1.234, True, 7], ["b", "#N/A", 2]):
        book.active.append(row)
    book.active["E2"].number_format = "000"
    book.save(tmp_path / "nodes.xlsx")
    graph = read_graph(properties=tmp_path / "nodes.xlsx")
    assert properties_of(graph) == held(a={"born": DAY, "x": 1.234, "ok": True, "code": "007"}, b={"x": 2.0})


def test_a_frames_gaps_do_not_change_its_types(tmp_path):
    frame = pd.DataFrame({"head": ["a", "b"], "relation": "r", "tail": "c"}).assign(
        year=[1999, np.nan],
        big=pd.array([2**53 + 1, pd.NA], "Int64"),
        born=pd.to_datetime(["1815-12-10", pd.NaT]),
        grade=pd.Categorical([3, None]),
        price=[Decimal("1.5"), None],
    )
    frame.to_parquet(tmp_path / "facts.parquet")
    values = shown(year=1999, big=2**53 + 1, born=DAY, grade=3, price=1.5)
    for given in (frame, tmp_path / "facts.parquet"):
        assert edges_of(read_graph(given)) == {("a", "r", "c"): [values]}


def test_a_frame_of_nodes_may_have_its_entities_as_its_index():
    frame = pd.DataFrame({"x": np.float32([0.1, 1]), "n": [1, "n/a"], "s": [None, b"y"]}, index=["a", "b"])
    assert properties_of(read_graph(properties=[frame])) == held(a={"x": 0.1, "n": 1}, b={"x": 1.0, "s": "y"})
    with pytest.raises(InputError, match="paths or pandas frames, and not of type Series"):
        read_graph(properties=frame["x"])
