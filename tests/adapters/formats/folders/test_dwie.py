import json
import shutil
from collections import Counter

import numpy as np
import pytest

from reasoner import InputError
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from reasoner.graph import Split
from tests.contents import contents, facts_of, types_of

DOCUMENT = {
    "tags": ["all", "train"],
    "mentions": [{"concept": 0}, {"concept": 1}, {"concept": 3}],
    "concepts": [
        {"concept": 0, "text": "Ada", "tags": ["topic::none", "type::person", "type::politician"]},
        {"concept": 1, "text": "Bonn", "tags": ["type::location", "type::organization"]},
        {"concept": 2, "tags": []},
        {"concept": 3, "text": "Latin", "tags": ["type::language"]},
    ],
    "relations": [{"s": 0, "p": "in0", "o": tail} for tail in (1, 1, 0, 2)],
}


@pytest.fixture
def annos(tmp_path):
    (tmp_path / "annos").mkdir()
    for name, tag in (("DW_1", "train"), ("DW_2", "test")):
        (tmp_path / "annos" / f"{name}.json").write_text(json.dumps(DOCUMENT | {"id": name, "tags": [tag]}))
    return tmp_path / "annos"


def test_entities_are_local_to_their_document_and_have_one_ner_type(annos):
    graph = read_graph(annos)
    assert facts_of(graph) == {
        ("DW_1/0", "in0", "DW_1/1", 1, "train", "DW_1"),
        ("DW_2/0", "in0", "DW_2/1", 1, "test", "DW_2"),
    }
    assert contents(graph)["homes"] == {f"DW_{n}/{each}": f"DW_{n}" for n in (1, 2) for each in (0, 1, 3)}
    assert graph.entities.labels["DW_2/1"] == "Bonn"
    first = {each for each in types_of(graph) if each[0].startswith("DW_1")}
    assert first == {("DW_1/0", "person"), ("DW_1/1", "organization"), ("DW_1/3", "other")}


def test_fine_types_keep_their_prefix(annos):
    graph = read_graph(annos, fine_types=True)
    assert {each for entity, each in types_of(graph) if entity == "DW_1/0"} == {
        "person",
        "type::person",
        "type::politician",
    }


@pytest.mark.parametrize("kind", ["zip", "gztar", "tar"])
def test_an_archive_gives_the_same_graph_as_its_folder(annos, tmp_path, kind):
    packed = read_graph(shutil.make_archive(tmp_path / "dwie", kind, tmp_path, "annos"))
    assert contents(packed) == contents(read_graph(annos))
    assert packed.entities.ids == read_graph(annos).entities.ids


def test_a_split_list_decides_the_splits_and_leaves_out_the_rest(annos, tmp_path):
    (tmp_path / "list.csv").write_text("Split;ID\nDev;DW_1\nunused;DW_2\n")
    graph, skipped, _ = read_inputs([annos], ReadOptions(split_list=tmp_path / "list.csv"))
    assert {fact[4:] for fact in facts_of(graph)} == {("valid", "DW_1")}
    assert skipped["documents in no split"] == 1


@pytest.mark.parametrize(
    ("text", "problem"),
    [("{\n,", "line 2: this is not JSON"), ('{"id": "x"}', "lacks 'tags'"), ("[" * 100_000, "not a DWIE")],
    ids=["syntax", "key", "depth"],
)
def test_a_bad_document_is_named(annos, text, problem):
    (annos / "DW_3.json").write_text(text)
    with pytest.raises(InputError, match=f"DW_3.json.*{problem}"):
        read_graph(annos)


def test_the_published_corpus_gives_logires_counts(data):
    graph, skipped, _ = read_inputs([data / "dwie"], ReadOptions())
    listed = dict(line.split("\t") for line in (data / "dwie/split.tsv").read_text().splitlines())
    splits = [listed[each] for each in graph.documents]
    assert Counter(splits) == {"train": 602, "dev": 98, "test": 99}
    assert Counter(splits[each] for each in graph.homes) == {"train": 16_494, "dev": 2_785, "test": 2_623}
    parts = [graph.only(split).facts for split in Split]
    assert [len(each) for each in parts] == [14_386, 2_620, 2_453]
    assert [len({*zip(each.head, each.tail, strict=True)}) for each in parts] == [10_864, 2_055, 1_817]
    assert (len(graph.relations), len(graph.types)) == (65, 10)
    for line in (data / "dwie/relations.tsv").read_text().splitlines()[1:]:
        _, relation, *counts = line.split("\t")
        assert [str(np.sum(each.relation == graph.relations.index(relation))) for each in parts] == counts
    assert skipped["documents in no split"] == 3


def test_what_is_kept_and_what_is_skipped_add_up_to_the_counts_as_published(data):
    graph, skipped, _ = read_inputs([data / "dwie/annos.tar.gz"], ReadOptions())
    assert len(graph.entities) + skipped.pop("entities without a mention") == 23_130
    assert skipped == {"facts of entities without a mention": 2_256, "self-loops": 7, "repeated facts": 27}
    assert len(graph.facts) + sum(skipped.values()) == 21_749
