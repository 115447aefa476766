"""From a resolved query to ranked, proved answers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reasoner.grammar.formula import Query
from reasoner.graph import Graph, Vocabulary
from reasoner.logic.atoms import Atoms
from reasoner.logic.execution.budget import Budget
from reasoner.logic.execution.search import Assignments, LeftOut, Search
from reasoner.logic.facts import FactAtoms
from reasoner.logic.known import ClassicalCheck
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.results.proofs import Proof, Prover
from reasoner.logic.tnorms import TNorm

MAX_ANSWERS = 1_000_000


def ask(query: Query, atoms: Atoms, top: int, tnorm: TNorm, budget: Budget) -> Answers:
    """The `top` best answers or, with 0, all that are above zero."""
    if not len(atoms.graph.entities):
        return Answers(_names(query), (), exact=True)
    search = Search(query, atoms, tnorm, budget)
    atoms.prepare(*search.anchors())
    best, left_out = search.best(min(top or MAX_ANSWERS, MAX_ANSWERS))
    check = ClassicalCheck(search, best.tuples(query.variables))
    answers = _answers(search, best, check.known)
    more_known = any(each.known and not each.score for each in answers) or check.finds_another()
    return replace(_listed(search, best, answers, top, left_out), more_known=more_known)


def ask_known(query: Query, graph: Graph, top: int, budget: Budget) -> Answers:
    """The first `top` answers that hold classically. What a timeout leaves unproved is not among them."""
    if not len(graph.entities):
        return Answers(_names(query), (), exact=True)
    search = Search(query, FactAtoms(graph, classical=True), budget=budget)
    best, left_out = search.best(min(top or MAX_ANSWERS, MAX_ANSWERS))
    proved = best[np.flatnonzero(best.lower)]
    if len(proved) < len(best):
        left_out = replace(left_out, bound=1.0)
    answers = _answers(search, proved, dict.fromkeys(proved.tuples(query.variables), True))
    return replace(_listed(search, proved, answers, top, left_out), more_known=left_out.some)


def assess(query: Query, atoms: Atoms, entities: tuple[int, ...], tnorm: TNorm, budget: Budget) -> Answer:
    """The score and the proof of given entities, however poor an answer they are."""
    search = Search(query, atoms, tnorm, budget)
    assignment = search.at(entities[:-1], np.array(entities[-1:] or [0]))
    return _answers(search, assignment, ClassicalCheck(search, [entities]).known)[0]


def list_known(query: Query, facts: FactAtoms, found: Iterable[tuple[str, ...]], top: int) -> Answers:
    """Answers that a database found, in the order that `ask` would give. Proofs are made on request."""
    vocabulary = facts.graph.entities

    def prove(entities: tuple[int, ...]) -> Proof:
        return assess(query, facts, entities, TNorm.PRODUCT, Budget()).proof

    ordered = sorted(tuple(map(vocabulary.index, ids)) for ids in found)
    answers = tuple(
        Answer(*_named(entities, vocabulary), 1.0, (1.0, 1.0), True, partial(prove, entities))
        for entities in ordered[: top or None]
    )
    more = len(answers) < len(ordered)
    return Answers(_names(query), answers, exact=True, more=more, more_known=more)


def _names(query: Query) -> tuple[str, ...]:
    return tuple(variable.name for variable in query.variables)


def _named(entities: tuple[int, ...], vocabulary: Vocabulary) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(vocabulary.ids[each] for each in entities), tuple(map(vocabulary.name, entities))


def _answers(search: Search, best: Assignments, known: Mapping[tuple[int, ...], bool]) -> list[Answer]:
    """The assignments as answers. Those that `known` lacks are unsettled."""
    vocabulary, prover = search.atoms.graph.entities, Prover(search, best)
    scores = prover.scores
    # A proof can know more than the search did, or differ from it by rounding alone.
    certain = np.isclose([best.lower, best.upper], scores, rtol=1e-6, atol=1e-12).all(axis=0)
    lower = np.where(certain, scores, np.minimum(best.lower, scores)).tolist()
    upper = np.where(certain, scores, np.maximum(best.upper, scores)).tolist()
    return [
        Answer(
            *_named(entities, vocabulary),
            score,
            (lower[row], upper[row]),
            known.get(entities, False),
            partial(prover.proof, row),
            entities in known,
            partial(prover.threat, row) if score < 1 and known.get(entities) else None,
        )
        for row, (entities, score) in enumerate(
            zip(best.tuples(search.query.variables), scores.tolist(), strict=True)
        )
    ]


def _listed(search: Search, best: Assignments, answers: list[Answer], top: int, left_out: LeftOut) -> Answers:
    """Those above zero, best first, with how far the list can be trusted."""
    bar = float(best.lower.min()) if top and len(best) == top else 0
    settled = all(each.settled for each in answers)
    exact = settled and left_out.bound <= bar + 1e-12 and all(len({*each.bounds}) == 1 for each in answers)
    cuts = search.spending.cuts
    if len(answers) == MAX_ANSWERS:
        cuts += (f"listed only the limit of {MAX_ANSWERS:,} answers",)
    if not settled:
        cuts += ("ran out of time in telling which answers are known",)
    ranked = sorted(
        (each for each in answers if each.score > 0), key=lambda each: (-each.score, not each.known)
    )
    cuts = () if exact else cuts or ("rows list only their best tails",)
    return Answers(_names(search.query), tuple(ranked), exact, cuts, left_out.some)
