"""`reasoner bench rules`, on made-up documents in DWIE's layout."""

import json
import random
import re
from functools import partial

import pytest

from reasoner.benchmark.rules.completion import HIDDEN, complete
from reasoner.benchmark.rules.learners import conclusions
from reasoner.benchmark.rules.method import Learned
from reasoner.benchmark.rules.variants import GROUPS, VARIANTS
from reasoner.graph import GraphBuilder, Split
from reasoner.rules import mine
from tests.command import run

SPLITS = ["train"] * 30 + ["dev"] * 20 + ["test"] * 20
PEOPLE, ORGANISATIONS = range(6), range(6, 12)
TYPES = dict.fromkeys(PEOPLE, "person") | dict.fromkeys(ORGANISATIONS, "organization")
# The documents obey the first two without exception, and give the third nothing to go on.
GOLDEN = [("member_of", "head_of"), ("vs", "~vs"), ("spouse_of", "~spouse_of")]


def true_facts(draw):
    """Each person heads an organisation, is its member and speaks for any one. Rivals come in pairs."""
    led, rivals = draw.sample(ORGANISATIONS, 6), draw.sample(ORGANISATIONS, 6)
    return [
        *((person, relation, led[person]) for person in PEOPLE for relation in ("head_of", "member_of")),
        *((person, "spokesperson_of", draw.choice(ORGANISATIONS)) for person in PEOPLE),
        *((rivals[each], "vs", rivals[each ^ 1]) for each in range(6)),
    ]


def as_atlop_reads(facts, draw):
    """It misses a fifth of the facts, and makes two people members of people."""
    found = [fact for fact in facts if draw.random() > 0.2]
    first, second, third, fourth = draw.sample(PEOPLE, 4)
    return [*found, (first, "member_of", second), (third, "member_of", fourth)]


@pytest.fixture(scope="module")
def documents():
    """By name: the split, the true facts and ATLOP's."""
    draw, made = random.Random(0), {}
    for number, split in enumerate(SPLITS):
        facts = true_facts(draw)
        made[f"DW_{number}"] = split, facts, [] if split == "train" else as_atlop_reads(facts, draw)
    return made


@pytest.fixture(scope="module")
def folder(documents, tmp_path_factory):
    path = tmp_path_factory.mktemp("dwie")
    (path / "annos").mkdir()
    for name, (_, facts, _) in documents.items():
        document = {
            "id": name,
            "mentions": [{"concept": each} for each in TYPES],
            "concepts": [{"concept": each, "tags": [f"type::{kind}"]} for each, kind in TYPES.items()],
            "relations": [{"s": head, "p": relation, "o": tail} for head, relation, tail in facts],
        }
        (path / "annos" / f"{name}.json").write_text(json.dumps(document))
    tables = {
        "split.tsv": [("id", "split"), *((name, split) for name, (split, _, _) in documents.items())],
        "golden-rules.tsv": [("head", "body"), *GOLDEN],
        "atlop-predictions.tsv": [
            ("document", "head", "relation", "tail"),
            *((name, *fact) for name, (_, _, read) in documents.items() for fact in read),
        ],
    }
    for name, rows in tables.items():
        (path / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def bench(folder, *options):
    done = run("bench", "rules", folder, *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def report(folder):
    return json.loads(bench(folder, "--variants", "default,no-stacking,nmln", "--json"))


def result_of(report, protocol, variant):
    return next(
        each for each in report["results"] if (each["protocol"], each["variant"]) == (protocol, variant)
    )


@pytest.mark.parametrize("variant", ["default", "no-stacking"])
def test_completion_recovers_what_the_rules_imply_and_nothing_else(report, variant):
    result = result_of(report, "completion", variant)
    f1 = result["outcome"]["f1"]["by_relation"]
    # Of the hidden facts, 70% keep the fact that implies them: with no wrong guess, F1 is 1.4 / 1.7.
    assert [f1["head_of"], f1["member_of"], f1["vs"]] == pytest.approx([1.4 / 1.7] * 3, abs=0.06)
    # Cardinality tells who lacks this fact, but not which of six it is: guessing all of them gives 2 / 7.
    assert f1["spokesperson_of"] < 2 / 7
    assert result["outcome"]["consistency"] > 0.95 > result["outcome"]["consistency_before"]
    assert result["golden"] == {"rules": 3, "found": 2, "firm": 2, "firm_in_top": 2, "missed": []}


def test_completion_recovers_facts_in_documents_that_offer_no_wrong_pair():
    """A chain of three relations is the only path between the ends of a fact, and always implies it."""
    builder = GraphBuilder()
    for number, split in enumerate([Split.TRAIN] * 6 + [Split.VALID] * 4 + [Split.TEST] * 4):
        for line in range(10):
            a, b, c, d = (f"{number}/{line}{each}" for each in "abcd")
            for fact in ((a, "agent_of", b), (b, "based_in", c), (c, "in0", d), (a, "citizen_of", d)):
                builder.add_fact(*fact, 1.0, split, str(number))
    graph = builder.build()
    rules = mine(graph, relation="citizen_of", hide=HIDDEN, rounds=2, constants=False)
    # Of the hidden facts, 0.7³ keep their chain.
    expected = 2 * 0.7**3 / (1 + 0.7**3)
    outcome = complete(Learned(partial(conclusions, rules)), graph, [], 0)
    assert outcome.f1.by_relation["citizen_of"] == pytest.approx(expected, abs=0.12)


@pytest.mark.parametrize(("variant", "gain"), [("default", 0.08), ("no-stacking", 0.08), ("nmln", 0.05)])
def test_refinement_corrects_the_text_model(report, documents, variant, gain):
    tested = [(set(true), set(read)) for split, true, read in documents.values() if split == "test"]
    hits, sizes = sum(len(a & b) for a, b in tested), sum(len(a) + len(b) for a, b in tested)
    assert report["atlop"]["micro"] == pytest.approx(2 * hits / sizes)
    result = result_of(report, "refinement", variant)
    assert result["outcome"]["f1"]["micro"] > report["atlop"]["micro"] + gain


def test_the_tables_show_the_same_figures_beside_the_papers(report, folder):
    shown = bench(folder, "--variants", "no-stacking,nmln,ltn", "--protocols", "completion")
    f1, nmln = (result_of(report, "completion", each)["outcome"]["f1"] for each in ("no-stacking", "nmln"))
    assert re.search(rf"no-stacking +{f1['micro']:.3f} +{f1['macro']:.3f} .* 2 of 3 +2 of 2", shown)
    assert re.search(rf"\nvs +{f1['by_relation']['vs']:.3f} +0.306", shown)
    assert re.search(rf"NMLN +LTN\s.*\nvs +{nmln['by_relation']['vs']:.2f}/0.29 +\S+/0.25", shown, re.DOTALL)
    assert "not the same measurement" in shown


def test_one_name_stands_for_the_five_columns_of_the_paper(report):
    assert [VARIANTS[name].column for name in GROUPS["table-1"]] == list(report["columns"])
    assert report["columns"]["MMD-NSL"] == report["paper"]
