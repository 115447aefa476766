import pickle

import pytest

from reasoner import InputError
from reasoner.adapters.formats.folders.betae_queries import read_queries, write_betae
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from reasoner.evaluation.shapes import SHAPES, Case
from reasoner.graph import Split
from tests.contents import facts_of
from tests.generators import graph_of

GRAPH = graph_of(("a", "r", "b"), ("b", "+s", "c"), ("a", "r", "c", 1, Split.TEST))
QUERIES = {
    "1p": [Case("1p", (0, (0,)), frozenset({1}), frozenset({2}))],
    "2u": [Case("2u", ((0, (0,)), (2, (3,)), (-1,)), frozenset({1}), frozenset({2}))],
    "2in": [Case("2in", ((0, (0,)), (2, (3, -2))), frozenset(), frozenset({2}))],
}


@pytest.fixture
def folder(tmp_path):
    write_betae(tmp_path / "betae", GRAPH, {Split.TEST: QUERIES})
    return tmp_path / "betae"


def test_a_written_folder_reads_back_with_the_same_numbers(folder):
    graph, skipped, _ = read_inputs([folder], ReadOptions())
    assert facts_of(graph) == facts_of(GRAPH)
    assert (graph.entities.ids, graph.relations.ids) == (("a", "b", "c"), ("r", "+s"))
    assert skipped == {"inverse triples": 3}
    assert read_queries(folder, Split.TEST, graph) == QUERIES


def test_a_written_folder_is_what_betaes_own_code_expects(folder):
    assert (folder / "test.txt").read_text() == "0\t0\t2\n2\t1\t0\n"
    assert (folder / "stats.txt").read_text() == "numentity: 3\nnumrelations: 4"
    assert pickle.loads((folder / "rel2id.pkl").read_bytes()) == {"+r": 0, "-r": 1, "++s": 2, "-+s": 3}
    assert pickle.loads((folder / "test-queries.pkl").read_bytes())["e", ("r",)] == {(0, (0,))}


def test_queries_follow_a_graph_that_is_numbered_otherwise(folder):
    graph = read_graph([("c", "+s", "x")], folder)
    assert graph.entities.ids == ("c", "x", "a", "b")
    (case,) = read_queries(folder, Split.TEST, graph)["2in"]
    assert case == Case("2in", ((2, (2,)), (0, (1, -2))), frozenset(), frozenset({0}))
    with pytest.raises(InputError, match="load it first"):
        read_queries(folder, Split.TEST, graph_of(("a", "r", "b")))


def test_answer_files_and_one_of_each_pair_of_name_files_are_optional(folder):
    for name in ("test-easy-answers.pkl", "id2ent.pkl", "rel2id.pkl"):
        (folder / name).unlink()
    assert read_queries(folder, Split.TEST, read_graph(folder))["1p"] == [Case("1p", (0, (0,)), None, {2})]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("train.txt", b"0\t0\t1\n0\t0\t3\n", "line 2: this has a number to which"),
        ("train.txt", b"0\t0\t-1\n", "line 1: this has a number to which"),
        ("train.txt", b"a\tr\tb\n", "three whole numbers"),
        ("train.txt", b"0\t0\t1\n0\t1\t2\n", "line 2: .* no twin"),
        ("id2ent.pkl", pickle.dumps({0: "a", 2: "c"}), "no gaps"),
        ("id2ent.pkl", pickle.dumps(["a"]), "no gaps"),
        ("id2ent.pkl", pickle.dumps({0: "a", 1: "a", 2: "c"}), "one name to two numbers"),
        ("id2rel.pkl", pickle.dumps({0: "r"}), "pairs"),
        ("test-queries.pkl", pickle.dumps({SHAPES["1p"]: {(9, (0,))}}), "numbers with no name"),
        ("test-queries.pkl", pickle.dumps({SHAPES["1p"]: {(0, (0, 0))}}), "do not fit their shapes"),
        ("test-hard-answers.pkl", pickle.dumps([1]), "do not fit their shapes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_folder_that_contradicts_itself_is_refused(folder, name, content, problem):
    (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=problem):
        read_queries(folder, Split.TEST, read_graph(folder))


def test_nell995_has_its_published_facts_and_queries(data):
    graph = read_graph(data / "betae/NELL-betae")
    assert facts_of(graph) == facts_of(read_graph(data / "nell995"))
    queries = read_queries(data / "betae/NELL-betae", Split.TEST, graph)
    assert {name: len(cases) for name, cases in queries.items()} == dict.fromkeys(SHAPES, 4_000) | {
        "1p": 17_021
    }
