"""Tables whose cells have types: Parquet, Excel, frames and arrays."""

import io
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest

from reasoner import InputError, read_graph
from tests.contents import facts_of, triples_of, types_of

CHAIN = {("1", "manages", "2"), ("2", "manages", "3")}


@pytest.fixture
def workbook(tmp_path):
    def write(change=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if change:
            change(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


def test_excels_cells_are_read_as_they_are_shown(workbook):
    def change(book):
        book["Facts"]["B5"].number_format = "000"
        book["Facts"]["XFD900"].number_format = "0.0"

    rows = [
        ["Our facts"],
        [],
        [None, "From", "Type", "To", "Probability"],
        [None, 1.0, " born ", date(1815, 12, 10), 0.5],
    ]
    graph = read_graph(workbook(change, Empty=[], Facts=[*rows, [None, 7, "is", "NA"]]))
    assert {each[:4] for each in facts_of(graph)} == {
        ("1", "born", "1815-12-10", 0.5),
        ("007", "is", "NA", 1),
    }


def test_an_error_in_a_cell_is_no_entity(workbook):
    with pytest.raises(InputError, match="sheet Facts, row 2: the tail is missing"):
        read_graph(workbook(Facts=[["a", "r", "b"], ["b", "r", "#N/A"]]))


def test_each_sheet_with_a_header_or_a_splits_name_is_read_and_the_others_are_named(workbook, warnings):
    path = workbook(
        Notes=[["Ask", "Ada", "first"]],
        Nodes=[["Id", "Label"], ["a", "Ada"]],
        Edges=[["from", "to", "type"], ["a", "b", "r"]],
        Test=[["b", "r", "c"]],
    )
    graph = read_graph(path)
    assert {(each[0], each[4]) for each in facts_of(graph)} == {("a", "train"), ("b", "test")}
    assert graph.entities.labels == {"a": "Ada"}
    assert "no header is known in Notes" in warnings()[0]
    assert triples_of(read_graph(path, sheet="notes")) == {("Ask", "Ada", "first")}
    assert read_graph([("a", "r", "b")], labels=path).entities.labels == {"a": "Ada"}


@pytest.mark.parametrize(
    ("sheet", "problem"), [(None, "name a sheet with --sheet: A, B"), ("C", "one of A, B")]
)
def test_a_sheet_that_cannot_be_told_must_be_named(workbook, sheet, problem):
    with pytest.raises(InputError, match=problem):
        read_graph(workbook(A=[["a", "r", "b"]], B=[["b", "r", "c"]]), sheet=sheet)


def test_a_workbook_is_held_to_the_limit_on_unpacking(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(1 << 24))
    with pytest.raises(InputError, match="over 200 times its size"):
        read_graph(tmp_path / "book.xlsx")


def test_parquet_reads_as_its_frame_does(tmp_path):
    frame = pd.read_csv(io.StringIO("src,rel,dst\n1,manages,2\n3,manages,\n2,manages,3\n")).dropna()
    frame.astype({"rel": "category"}).to_parquet(tmp_path / "train.parquet")
    assert frame["dst"].dtype == float
    for given in (frame, tmp_path / "train.parquet", tmp_path):
        assert triples_of(read_graph(given)) == CHAIN


def test_parquet_is_held_to_the_limit_on_rows(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"head": pyarrow.nulls(1 << 25)}), tmp_path / "facts.parquet")
    with pytest.raises(InputError, match="over 200 times its size"):
        read_graph(tmp_path / "facts.parquet")


def test_a_list_of_categories_in_parquet_gives_several_types(tmp_path):
    pd.DataFrame({"id": ["a"], "category": [["X", "Y"]]}).to_parquet(tmp_path / "nodes.parquet")
    assert types_of(read_graph(tmp_path / "nodes.parquet")) == {("a", "X"), ("a", "Y")}


def test_unknown_names_of_columns_are_refused_with_the_option_to_use(tmp_path):
    frame = pd.DataFrame({"boss": [1, 2], "action": "manages", "worker": [2, 3]})
    frame.to_parquet(tmp_path / "facts.parquet")
    for given in (frame, tmp_path / "facts.parquet"):
        with pytest.raises(InputError, match=(columns := "head=boss,relation=action,tail=worker")):
            read_graph(given)
        assert triples_of(read_graph(given, columns=columns)) == CHAIN


def test_floats_stay_floats_in_a_column_that_has_fractions():
    frame = pd.DataFrame({"head": ["a", "b"], "relation": "rated", "tail": [4.0, 4.5]})
    assert triples_of(read_graph(frame)) == {("a", "rated", "4.0"), ("b", "rated", "4.5")}


@pytest.mark.parametrize("tail", [np.float64([2**53 + 2]), np.float32([2**24 + 2])])
def test_an_id_that_a_float_has_rounded_is_refused(tail):
    with pytest.raises(InputError, match=r"row 0: the id .* is a float too large"):
        read_graph(pd.DataFrame({"head": ["a"], "relation": "r", "tail": tail}))


ROWS = [(1, "manages", 2), (2, "manages", 3)]


@pytest.mark.parametrize(
    "array",
    [
        np.array(ROWS),
        list(np.array(ROWS)),
        np.array(ROWS, dtype="S"),
        np.array([(1, "manages", 2.0), (2, "manages", 3.0)], dtype=object),
        np.rec.fromrecords([row[::-1] for row in ROWS], names="to,type,from"),
    ],
    ids=["text", "rows", "bytes", "objects", "records"],
)
def test_an_array_has_a_row_for_each_fact(array):
    assert triples_of(read_graph(array)) == CHAIN


def test_an_array_of_numbers_names_by_them_and_may_hold_confidences():
    assert facts_of(read_graph(np.array([[0, 1, 2, 0.5]]))) == {("0", "1", "2", 0.5, "train", None)}
    with pytest.raises(InputError, match=r"this one's is \(3, 9\); transpose it"):
        read_graph(np.zeros((3, 9)))
