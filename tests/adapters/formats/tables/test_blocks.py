"""The fast path of large tables, held to the reading of one row at a time."""

from dataclasses import astuple
from random import Random

import pytest

from reasoner import InputError, streams
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.tables.sheets import blocks, delimited
from reasoner.adapters.inputs import read_inputs
from reasoner.graph import GraphBuilder

NAMES = ["a", "b", "007", "7", "NA", "Zoë", "東京", "x.0", "head", "nullable", *map(str, range(100, 140))]
ODD = ["", " ", " a ", "\xa0b\u3000", "\x1fa", "\ufeffa", "NULL", "\\N", "a b", "%41", "\0", "\u2028", "1.5"]
ODD += ['"a"', '""', '"a""b"', '"a,;|\t b"', '"two\nlines"', ' "a"', '"a" ', '5"', '"open', "\udcff", "#"]
CELLS = {"confidence": ["", "1", "0.5", "25%"], "split": ["", "train", "DEV"], "document": ["", "d1", "d2"]}


def random_table(random, roles):
    separator, end = random.choice("\t\t,,;| "), random.choice(["\n", "\n", "\r\n", "\r"])
    quote, oddness = random.choice(["", "", '"']), random.choice([0, 0.003, 0.01, 0.03])

    def cell(role):
        plain = random.choice(["r", "s", "a"] if role == "relation" else CELLS.get(role, NAMES))
        return random.choice(ODD) if len(rows) > 50 and random.random() < oddness else quote + plain + quote

    header = [quote + each + quote for each in roles]
    rows = [header] if len(roles) > 4 or random.random() < 0.5 else []
    while len(rows) < 130:
        row = list(map(cell, roles))
        odd = [[], header, [""] * len(row), [*row, ""], [*row, "more"], row[:-1]]
        rows.append(random.choice(odd) if random.random() < oddness else row)
    text = end.join(map(separator.join, rows)) + random.choice([end, ""])
    return text.encode(errors="surrogateescape")


def outcome(path, options, caplog):
    caplog.clear()
    try:
        graph, skipped, accounts = read_inputs([path], options)
    except InputError as error:
        return str(error)
    names = [each.ids for each in (graph.entities, graph.relations, graph.types, graph.documents)]
    columns = [each.tolist() for each in (*astuple(graph.facts), graph.typings)]
    return names, columns, skipped, accounts, caplog.messages


@pytest.mark.parametrize("kind", ["facts", "edges", "types"])
def test_blocks_give_the_graph_the_numbering_the_notices_and_the_errors_of_rows(
    kind, file, caplog, monkeypatch
):
    random, taken, errors = Random(kind), [], 0
    for method in "add_facts", "add_types":
        add = getattr(GraphBuilder, method)
        monkeypatch.setattr(GraphBuilder, method, lambda *given, add=add: taken.append(add(*given)))
    for _ in range(70):
        if kind == "types":
            types = file(random_table(random, ["entity", "type"]), "types.txt")
            path, options = file("a,r,b\n"), ReadOptions.of(types=types)
        elif kind == "edges":
            path, options = file(random_table(random, ["head", "tail"])), ReadOptions.of(relation="r")
        else:
            roles = ["head", "relation", "tail", *CELLS][: random.choice([3, 3, 4, 6])]
            path, options = file(random_table(random, roles)), ReadOptions()
        expected = outcome(path, options, caplog)
        errors += isinstance(expected, str)
        with monkeypatch.context() as patch:
            patch.setattr(streams, "_GROUP", 2)
            patch.setattr(delimited, "_PASSAGE", random.choice([1, 80]))
            patch.setattr(delimited, "_PASSAGES", 7)
            patch.setattr(blocks, "_SHARE", 5)
            assert outcome(path, options, caplog) == expected
    assert len(taken) > 70
    assert 3 < errors < 50


def test_a_block_drops_all_the_space_that_python_does():
    assert set(blocks._SPACE) == set(filter(str.isspace, map(chr, range(0x110000))))
