import numpy as np
import pandas as pd
import pytest

from reasoner import InputError, read_graph
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_inputs
from tests.contents import facts_of, triples_of, types_of

TWO = {("a", "knows", "b"), ("b", "knows", "c")}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            "Title\nWho;Whom;How, then\na;b;knows\nb;c;knows",
            {"columns": "head=who,relation=How, then,tail=WHOM"},
        ),
        ("1,b,a,x,knows\n2,c,b,y,knows,z", {"columns": {"head": 3, "relation": 5, "tail": 2}}),
        ("a,b,knows\nb,c,knows", {"columns": "relation=3"}),
        ("to,from,type\na,b,knows\nb,c,knows", {"columns": "head=1,tail=2"}),
        ("from,to,type,how\na,b,x,knows\nb,c,y,knows", {"columns": "relation=how"}),
        ("Title\nwho,how,whom\na,knows,b\nb,knows,c", {"header": True}),
        ("who,whom,how\na,b,knows\nb,c,knows", {"header": True, "columns": "head=1,relation=3,tail=2"}),
        ("a^knows^b\nb^knows^c", {"separator": "^"}),
        ("a knows b\nb knows c", {"separator": "space"}),
        ("a b\nb c", {"relation": "knows"}),
        ("a,b,5\nb,c,1", {"relation": "knows"}),
        ("# A graph\n# FromNodeId\tToNodeId\na\tb\nb\tc", {"relation": "knows"}),
        ("from,to,type\na,b,x\nb,c,y", {"relation": "knows"}),
    ],
)
def test_options_say_how_to_read_a_table(file, content, options, warnings):
    assert triples_of(read_graph(file(content), **options)) == TWO
    assert warnings() == []


def test_with_no_header_the_first_row_is_a_fact(file, warnings):
    graph = read_graph(file("head,relation,tail\na,r,b\nb,r,c\n"), header=False)
    assert (("head", "relation", "tail") in triples_of(graph), warnings()) == (True, [])


def test_any_column_can_be_the_confidence_or_the_split(file):
    graph = read_graph(file("a,r,b,dev,0.5\n"), columns="head=1,relation=2,tail=3,split=4,confidence=5")
    assert facts_of(graph) == {("a", "r", "b", 0.5, "valid", None)}


def test_a_foreign_key_joins_the_keys_of_two_types(file):
    products = file("ProductID,ProductName,SupplierID\n1,Chai,1\n2,Tofu,\n3,Ikura,NULL\n", "products.csv")
    suppliers = file("Suppliers\nSupplierID;CompanyName;Category\n1;Exotic Liquids;Tea\n", "suppliers.csv")
    options = ReadOptions.of(
        columns="head=ProductID,tail=SupplierID",
        relation="supplied_by",
        head_type="Product",
        tail_type="Supplier",
        properties=suppliers,
        node_type="Supplier",
    )
    graph, skipped, _ = read_inputs([products], options)
    assert triples_of(graph) == {("Product:1", "supplied_by", "Supplier:1")}
    assert types_of(graph) == {("Supplier:1", "Supplier"), *((f"Product:{key}", "Product") for key in "123")}
    assert sorted(graph.entities.labels.values()) == ["Chai", "Exotic Liquids", "Ikura", "Tofu"]
    assert skipped["rows with an empty key"] == 2


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ("name,ID,age\nAda,7,36", "Ada"),
        ("employeeID,lastName,firstName,title\n7,King,Ada,Countess", "Ada King"),
        (",code,title\n0,7,Heat", "Heat"),
        ("orderID,shipName,customerID\n7,Alfreds,ALF", None),
    ],
)
def test_a_node_table_is_identified_by_its_id_or_else_its_first_column(file, content, label):
    graph = read_graph(properties=[file(content)])
    assert (graph.entities.ids, graph.entities.labels.get("7")) == (("7",), label)


def test_equal_keys_of_two_node_tables_get_a_warning_unless_each_has_its_type(file, warnings):
    tables = [file("id,name\n1,Chai\n", "products.csv"), file("id,name\n1,Hill Teas\n", "suppliers.csv")]
    graph = read_graph(properties=tables, node_type=["Product", "Supplier"])
    assert (graph.entities.labels, warnings()) == ({"Product:1": "Chai", "Supplier:1": "Hill Teas"}, [])
    read_graph(properties=tables)
    assert '"1" is "Chai" and "Hill Teas". If those are different things' in warnings()[0]


@pytest.mark.parametrize("convert", [list, np.array, pd.DataFrame])
def test_the_options_apply_to_rows_from_python(convert):
    graph = read_graph(convert([(1, 2), (2, 3)]), relation="r", head_type="A", tail_type="B")
    assert triples_of(graph) == {("A:1", "r", "B:2"), ("A:2", "r", "B:3")}


def test_labels_need_not_be_laid_out_like_the_facts(file):
    labels = file("a\tAda King\n", "labels.tsv")
    graph = read_graph(file("x y z\na r b\n"), labels=labels, separator="space", header=True)
    assert graph.entities.labels == {"a": "Ada King"}


@pytest.mark.parametrize(
    ("content", "options", "problem"),
    [
        ("a,r,b", {"columns": "start=1"}, "'start', which is none of head, relation"),
        ("a,r,b", {"columns": "head=1,head=2"}, "one role twice"),
        ("a,r,b", {"columns": "head=1,tail=1"}, "one column two roles"),
        ("a,r,b", {"columns": "head="}, "needs a column after head="),
        ("a,r,b", {"columns": "relation="}, "the relation is missing"),
        ("a,r,b", {"columns": "head=0"}, "names '0', which is not one column of 1"),
        ("a,r,b", {"columns": "head=1,relation=2,tail=4"}, "names '4'"),
        ("x,y,z\na,r,b", {"columns": "head=x,relation=y,tail=w"}, r"names 'w', .* 1 \(x\), 2 \(y\), 3 \(z\)"),
        ("x,y,z,w\na,r,b,c", {"header": True}, "--columns head=x,relation=y,tail=z"),
        ("a,r,b", {"columns": "relation=2", "relation": "s"}, "both give the relation"),
        ("a,r,b", {"separator": "::"}, "one character, tab or space"),
        ("a,r,b", {"relation": " "}, "not empty"),
        ("a,r,b", {"relation": "s"}, "'b' is not a number"),
        ("a,r,b", {"node_type": "T"}, "--node-type applies to none"),
        ("a,r,b", {"node_type": ["T", "U"]}, "once for each --properties"),
        ("a,r,b", {"sheet": "Edges"}, "--sheet applies to none"),
        ("a,b\nc", {"relation": "s"}, "line 2: expected 2 columns"),
        ("a,b\nb,c", {}, "use --relation NAME"),
        ("Ada King,Bob Day\nCy Fox,Di Gray", {}, "use --relation NAME"),
        ("from,to\na,b", {}, "use --relation NAME"),
        ("x,y,z,score\na,r,b,1", {}, "--columns head=1,relation=2,tail=3"),
    ],
)
def test_a_wrong_or_missing_option_is_explained(file, content, options, problem):
    with pytest.raises(InputError, match=problem):
        read_graph(file(content), **options)
