"""A comparison narrows the candidates before the search spends its budget on them."""

import numpy as np
import pytest

from reasoner.grammar import parse, resolve
from reasoner.graph import GraphBuilder
from reasoner.logic.asking import ask, assess
from reasoner.logic.budget import Budget
from reasoner.logic.facts import FactAtoms
from reasoner.logic.tnorms import TNorm
from tests.oracle import RandomAtoms

SIZE = 60


@pytest.fixture(scope="module")
def atoms():
    """A gene causes one disease. The later a drug's year, the less likely that it treats anything."""
    builder = GraphBuilder()
    builder.add_property("year", [(f"e{each}", 2000 + each) for each in range(SIZE)])
    builder.add_fact("e0", "causes", "e1")
    builder.add_relation("treats")
    atoms = RandomAtoms(builder.build(), 0, width=3)
    atoms.tensor[:2] = atoms.stored[:2]
    atoms.tensor[3] = 0.9 - np.arange(SIZE) / 100
    atoms.tensor[2] = atoms.tensor[3].T
    return atoms


@pytest.mark.parametrize(
    "text",
    [
        "?d : treats(?d, e1) and ?d.year > 2055",
        "?d : causes(e0, ?s) and treats(?d, ?s) and ?d.year > 2055",
        "?d : causes(e0, ?s) and treats(?d, ?s) and not ?d.year <= 2055",
        "?d : causes(e0, ?s) and treats(?d, ?s) and ?d.year > ?s.year + 54",
        "?d : (causes(e0, ?s) and treats(?d, ?s) or causes(?d, ?d)) and (?d.year > 2055 or ?d.year < 0)",
        "?d, ?s : causes(e0, ?s) and treats(?d, ?s) and ?d.year > 2055",
        "?s, ?d : causes(e0, ?s) and treats(?d, ?s) and ?d.year > 2055",
    ],
)
def test_answers_that_pass_are_ranked_however_far_down_the_unfiltered_list(atoms, text):
    query = resolve(parse(text), atoms.graph)
    answers = ask(query, atoms, 3, TNorm.PRODUCT, Budget(beam_width=4, small=0, filtered=3))
    place = answers.variables.index("d")
    assert [(each.ids[place], round(each.score, 9)) for each in answers] == [
        ("e56", 0.34),
        ("e57", 0.33),
        ("e58", 0.32),
    ]


def test_the_search_for_the_nearest_miss_never_makes_an_answer_of_it():
    builder = GraphBuilder()
    builder.add_property("year", [("old", 1), ("mid", 2), ("new", 3)])
    builder.add_fact("ann", "likes", "mid")
    graph = builder.build()
    text = "?x : likes(?x, ?y) and ?y.year > 0 and not exists ?z . ?z.year = ?y.year + 1"
    query, ann = resolve(parse(text), graph), graph.entities.index("ann")
    answer = assess(query, FactAtoms(graph), (ann,), TNorm.PRODUCT, Budget())
    assert (answer.score, answer.bounds, answer.known) == (0, (0, 0), False)
