"""From a resolved query to ranked, proved answers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from reasoner.grammar.formula import Query
from reasoner.graph import Vocabulary
from reasoner.logic.atoms import Atoms
from reasoner.logic.execution.budget import Budget
from reasoner.logic.execution.search import Assignments, Search
from reasoner.logic.facts import FactAtoms
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.results.proofs import Proof, Prover
from reasoner.logic.tnorms import TNorm

MAX_ANSWERS = 1_000_000


def ask(query: Query, atoms: Atoms, top: int, tnorm: TNorm, budget: Budget) -> Answers:
    """The `top` best answers or, with 0, all that are above zero."""
    variables = tuple(variable.name for variable in query.variables)
    if not len(atoms.graph.entities):
        return Answers(variables, (), exact=True)
    search = Search(query, atoms, tnorm, budget)
    atoms.prepare(*search.anchors())
    best, others = search.best(min(top or MAX_ANSWERS, MAX_ANSWERS))
    bar = best.lower.min() if top and len(best) == top else 0
    answers, settled = _answers(search, best)
    exact = bool(
        settled and others <= bar + 1e-12 and all(each.bounds[0] == each.bounds[1] for each in answers)
    )
    cuts = search.spending.cuts
    if len(best) == MAX_ANSWERS:
        cuts += (f"listed only the limit of {MAX_ANSWERS:,} answers",)
    if not settled:
        cuts += ("ran out of time in telling which answers are known",)
    ranked = sorted(
        (each for each in answers if each.score > 0), key=lambda each: (-each.score, not each.known)
    )
    return Answers(
        variables, tuple(ranked), exact, () if exact else cuts or ("rows list only their best tails",)
    )


def assess(query: Query, atoms: Atoms, entities: tuple[int, ...], tnorm: TNorm, budget: Budget) -> Answer:
    """The score and the proof of given entities, however poor an answer they are."""
    search = Search(query, atoms, tnorm, budget)
    return _answers(search, search.at(entities[:-1], np.array(entities[-1:] or [0])))[0][0]


def list_known(query: Query, facts: FactAtoms, found: Iterable[tuple[str, ...]], top: int) -> Answers:
    """Answers that a database found, in the order that `ask` would give. Proofs are made on request."""
    vocabulary = facts.graph.entities

    def prove(entities: tuple[int, ...]) -> Proof:
        return assess(query, facts, entities, TNorm.PRODUCT, Budget()).proof

    answers = (
        Answer(*_named(entities, vocabulary), 1.0, (1.0, 1.0), True, partial(prove, entities))
        for entities in sorted(tuple(map(vocabulary.index, ids)) for ids in found)[: top or None]
    )
    return Answers(tuple(variable.name for variable in query.variables), tuple(answers), exact=True)


def _named(entities: tuple[int, ...], vocabulary: Vocabulary) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(vocabulary.ids[each] for each in entities), tuple(map(vocabulary.name, entities))


def _answers(search: Search, best: Assignments) -> tuple[list[Answer], bool]:
    """The assignments as answers, and whether there was time to tell which of them are known."""
    vocabulary, prover = search.atoms.graph.entities, Prover(search, best)
    tuples, scores = best.tuples(search.query.variables), prover.scores
    # A proof can know more than the search did, or differ from it by rounding alone.
    certain = np.isclose([best.lower, best.upper], scores, rtol=1e-6, atol=1e-12).all(axis=0)
    lower = np.where(certain, scores, np.minimum(best.lower, scores)).tolist()
    upper = np.where(certain, scores, np.maximum(best.upper, scores)).tolist()
    known = _known(search, tuples)
    answers = [
        Answer(
            *_named(entities, vocabulary),
            float(scores[row]),
            (lower[row], upper[row]),
            known.get(entities, False),
            partial(prover.proof, row),
        )
        for row, entities in enumerate(tuples)
    ]
    return answers, len(known) == len(tuples)


def _known(search: Search, tuples: list[tuple[int, ...]]) -> dict[tuple[int, ...], bool]:
    """Whether each tuple holds classically. This has half of the timeout again, and omits the unsettled."""
    budget = replace(search.spending.budget, seconds=search.spending.budget.seconds / 2)
    classical = Search(search.query, FactAtoms(search.atoms.graph, classical=True), budget=budget)
    by_prefix = defaultdict(list)
    for entities in tuples:
        by_prefix[entities[:-1]].append(entities)
    known: dict[tuple[int, ...], bool] = {}
    for prefix, group in by_prefix.items():
        if known and classical.spending.out_of_time():
            break
        truths = classical.truths(prefix).at(
            np.array([entities[-1] if entities else 0 for entities in group])
        )
        ends = zip(group, truths.lower.tolist(), truths.upper.tolist(), strict=True)
        known |= {entities: lower > 0 for entities, lower, upper in ends if lower == upper}
    return known
