"""Files as other tools write them. Each folder of `other_tools` has an input and its facts."""

import csv
import re
import shlex
from pathlib import Path

import pytest

from reasoner import read_graph
from tests.contents import contents, triples_of

EXPORTS = Path(__file__).parent / "other_tools"
SUSPECT = ["head-tail-relation", "unknown-header"]
CLEAR = sorted({each.name for each in EXPORTS.iterdir()} - set(SUSPECT))
HEADED = ["apoc", "from-to-type", "gephi", "h-r-t", "kgx", "neo4j-admin", "primekg", "weight-above-one"]


def given(name):
    return next((EXPORTS / name).glob("input*"))


def meant(name):
    return {tuple(line.split("\t")) for line in (EXPORTS / name / "expected.tsv").read_text().splitlines()}


@pytest.mark.parametrize("name", CLEAR)
def test_an_export_loads_with_no_option_and_no_warning(name, warnings):
    assert triples_of(read_graph(given(name))) == meant(name)
    assert warnings() == []


@pytest.mark.parametrize("name", SUSPECT)
def test_a_suspect_file_loads_with_a_warning_whose_option_reads_it_rightly(name, warnings):
    read_graph(given(name))
    (warning,) = warnings()
    (columns,) = shlex.split(re.search("--columns (.*)", warning)[1])
    assert triples_of(read_graph(given(name), columns=columns)) == meant(name)
    assert warnings() == [warning]


@pytest.mark.parametrize("name", HEADED)
@pytest.mark.parametrize("separator", "\t;,| ")
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_an_export_reads_the_same_when_saved_again(name, separator, case, tmp_path):
    with given(name).open(newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t" if name == "kgx" else ",")
    header = [re.sub(r"^[^(]*", lambda word: case(word[0]), cell) for cell in header]
    with (tmp_path / "saved.txt").open("w", newline="", encoding="utf-8-sig") as file:
        quoting = csv.QUOTE_ALL if separator == " " else csv.QUOTE_MINIMAL
        blank = [""] * len(header)
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(
            [["Our graph"], [], header, rows[0], blank, *rows[1:], [], blank]
        )
    assert contents(read_graph(tmp_path / "saved.txt")) == contents(read_graph(given(name)))


def test_no_benchmark_is_suspect(data, warnings):
    small = [each for each in data.rglob("*.tsv") if each.stem in ("train", "valid", "test", "inference")]
    small = [each for each in small if each.stat().st_size < 300_000]
    for path in small:
        read_graph(path, split="train")
    read_graph(data / "codex-s")
    assert len(small) > 40
    assert warnings() == []
