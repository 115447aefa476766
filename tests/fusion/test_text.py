import shutil
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest

from reasoner import Reasoner, read_graph
from reasoner.errors import ReasonerError
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.members.text import TextMember, Texts
from reasoner.fusion.mentions import mentions
from reasoner.models import sentences
from reasoner.models.sentences import ENCODER
from reasoner.workspace import vector_cache
from reasoner.workspace.vector_cache import VectorCache
from tests.command import run
from tests.generators import families

AISLES = {
    "aisle1": "apples pears bananas cherries plums peaches grapes oranges lemons mangoes",
    "aisle2": "hammers wrenches pliers screwdrivers drills saws chisels spanners clamps nails",
    "aisle3": "shirts trousers jackets socks skirts coats sweaters dresses scarves gloves",
    "aisle4": "violins guitars trumpets flutes drums pianos cellos clarinets banjos harps",
}
KINDS = "cheap", "fine", "imported", "large", "small", "popular", "classic", "new", "local", "rare"
GOODS = [
    (f"{kind} {word}", aisle) for aisle in AISLES for kind, word in product(KINDS, AISLES[aisle].split())
]


@pytest.fixture(scope="module")
def shop(encoder, tmp_path_factory):
    """Only their text tells in which aisle goods are. Leave it unchanged."""
    items = [f"item{each}" for each in np.random.default_rng(0).permutation(len(GOODS))]
    facts = [(item, "shelved_in", aisle) for item, (_, aisle) in zip(items, GOODS, strict=True)]
    facts += [(item, "sold_by", f"seller{at % 7}") for at, item in enumerate(items)]
    table = pd.DataFrame({"id": items, "about": [text for text, _ in GOODS], "stock": 3})
    with Reasoner.open(path := tmp_path_factory.mktemp("shop")) as kg:
        kg.load(facts, properties=table)
        kg.train("complex", dim=16, steps=60, fuse=False)
    printed = run("fuse", "--text", "about", "--without", "numbers", "-w", path).stdout
    assert "complex + text" in printed
    assert "text +" in printed
    return path


@pytest.fixture
def kg(shop, tmp_path):
    with Reasoner.open(shutil.copytree(shop, tmp_path / "shop")) as opened:
        yield opened


def test_an_entity_with_no_fact_is_placed_by_its_text_from_either_end(kg):
    new = {"a": "ripe strawberries", "b": "claw hammer", "c": "woollen jumpers", "d": "a brass trombone"}
    kg.load(properties=pd.DataFrame({"id": list(new), "about": list(new.values())}))
    for item, aisle in zip(new, AISLES, strict=True):
        (best,) = kg.ask(f"?x : shelved_in({item}, ?x)", top=1)
        assert best.ids == (aisle,)
        assert "text" in [each.model for each in best.proof.evidence]
        others = [
            each.ids[0] for each in kg.ask(f"?x : shelved_in(?x, {aisle})", top=130) if each.ids[0] in new
        ]
        assert others[0] == item


def test_a_query_needs_no_encoder_until_there_is_new_text(kg, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    monkeypatch.setattr(sentences, "_loaded", sentences._loaded.__wrapped__)
    assert not kg.ask("?x : shelved_in(item0, ?x)", top=2)[1].known
    kg.load(properties=pd.DataFrame({"id": ["item0"], "about": ["something else"]}))
    with pytest.raises(ReasonerError, match=r"pip install 'efol-reasoner\[text\]'"):
        kg.ask("?x : shelved_in(item0, ?x)")


def test_text_stays_in_a_fusion_that_is_fitted_again(kg):
    assert kg.train("complex", dim=16, steps=30).fused == ("complex",)
    assert "text" in [each.model for each in kg.ask("?x : shelved_in(item0, ?x)", top=2)[1].proof.evidence]


def test_fusing_again_without_the_text_says_how_to_keep_it(kg):
    assert "To keep that, fuse with --text about." in run("fuse", "--minutes", 0.01, "-w", kg.path).stderr


def test_the_console_finds_an_entity_by_meaning(kg):
    (best,) = kg.similar("fiddle", top=1)
    assert "violins" in kg.ask(f"?x.about : ?x = {best}")[0].values["x.about"]
    shown = run("console", "-w", kg.path, stdin="/find fiddle\n").stdout
    assert shown.partition("nearest in meaning")[2].split()[3] == best
    kg.drop("fusion")
    with pytest.raises(ReasonerError, match="fuse --text"):
        kg.similar("fiddle")


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"text": "abuot"}, "did you mean 'about'"),
        ({"text": "stock"}, "has the type integer"),
        ({"encoder": "any"}, "add --text"),
    ],
)
def test_text_that_is_not_there_is_refused(kg, options, problem):
    with pytest.raises(ReasonerError, match=problem):
        kg.fuse(**options)


def test_a_text_is_encoded_once_whatever_becomes_of_the_files(encoder, tmp_path, monkeypatch):
    encoded = []
    monkeypatch.setattr(
        vector_cache, "encode", lambda *given: encoded.extend(given[1]) or sentences.encode(*given)
    )
    monkeypatch.setattr(vector_cache, "_MOST_FILES", 2)
    cache, words = VectorCache(tmp_path, ENCODER), ["tea", "café", "tea", "", "milk"]
    vectors = [cache.vectors(words[:count], "cpu") for count in range(1, 6)][-1]
    assert encoded == ["tea", "café", "", "milk"]
    np.testing.assert_allclose(vectors, sentences.encode(ENCODER, words, "cpu"), atol=0.01)
    files = list(tmp_path.rglob("*.safetensors"))
    assert len(files) == 2
    min(files, key=lambda each: each.stat().st_size).write_bytes(b"damaged")
    np.testing.assert_array_equal(cache.vectors(words[::-1], "cpu")[::-1], vectors)
    assert encoded[4:] == ["milk"]


def test_a_text_mentions_whole_names_in_any_letter_case_and_early_ones_count_more():
    names = ["New York", "York", "dog", "new", "Pug"]
    found = mentions(names, ["", "", "a yorkshire hotdog", "", "DOGS that are often seen in new york"])
    forwards = found.span(0)
    assert found.heads[forwards].tolist() == [4] * 4
    assert found.tails[forwards][found.truths[forwards].argmax()] == 2


def test_a_rows_features_do_not_depend_on_the_other_rows():
    graph = read_graph(families(8))
    vectors = np.random.default_rng(0).normal(size=(len(graph.entities), 24))
    features = FeatureSet(graph, [TextMember(graph, Texts(graph.entities.ids, graph.entities.ids, vectors))])
    relations, heads = np.arange(9) % 4, np.arange(9)
    together = features.compute(relations, heads)
    for row in range(9):
        alone = features.compute(relations[[row]], heads[[row]])
        np.testing.assert_array_equal(alone.pairs[0], together.pairs[row])
        np.testing.assert_array_equal(alone.rows[0], together.rows[row])
