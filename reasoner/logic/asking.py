"""From a resolved query to ranked, proved answers."""

import gc
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from reasoner.grammar.formula import Query, unfiltered
from reasoner.grammar.printing import unparse
from reasoner.graph import Graph, Vocabulary
from reasoner.logic.aggregation.joins import Join
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Budget, Spending, TooCostlyError
from reasoner.logic.execution.search import Assignments, LeftOut, Search
from reasoner.logic.facts import FactAtoms
from reasoner.logic.known import ClassicalCheck
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.results.proofs import Proof
from reasoner.logic.results.prover import Prover
from reasoner.logic.tnorms import TNorm
from reasoner.logic.values.bindings import Bindings
from reasoner.runtime.supervision import with_checkpoints

MAX_ANSWERS = 1_000_000
AT_THE_LIMIT = f"listed only the limit of {MAX_ANSWERS:,} answers"


def ask(
    query: Query, atoms: Atoms, top: int, tnorm: TNorm, budget: Budget, min_score: float = 0.0
) -> Answers:
    """The `top` best answers or, with 0, all that are above zero. None scores less than `min_score`."""
    graph = atoms.graph
    if not len(graph.entities):
        return _headed(query, (), exact=True)
    stored = graph.facts.confidence
    is_classical = not atoms.predicts and atoms.negation_scale >= 1 and ((stored == 1) | (stored == 0)).all()
    if is_classical and (joined := _joined(query, graph, top, budget)) is not None:
        return joined
    search, floor = Search(query, atoms, tnorm, budget), math.nextafter(min_score, 0)
    atoms.prepare(*search.anchors())
    best, left_out = search.best(min(top or MAX_ANSWERS, MAX_ANSWERS), floor)
    check = ClassicalCheck(search, best.tuples(query.variables))
    answers = _answers(search, best, check.known)
    more_known = any(each.known and each.score <= floor for each in answers) or check.finds_another()
    return replace(_listed(search, best, answers, top, left_out, floor), more_known=more_known)


def ask_known(query: Query, graph: Graph, top: int, budget: Budget) -> Answers:
    """The first `top` answers that hold classically. What a timeout leaves unproved is not among them."""
    if not len(graph.entities):
        return _headed(query, (), exact=True)
    if (joined := _joined(query, graph, top, budget)) is not None:
        return joined
    search = Search(query, FactAtoms(graph, classical=True), budget=budget)
    best, left_out = search.best(min(top or MAX_ANSWERS, MAX_ANSWERS))
    proved = best[np.flatnonzero(best.lower)]
    if len(proved) < len(best):
        left_out = replace(left_out, bound=1.0)
    answers = _answers(search, proved, dict.fromkeys(proved.tuples(query.variables), True))
    return replace(_listed(search, proved, answers, top, left_out), more_known=left_out.some)


def assess(query: Query, atoms: Atoms, entities: tuple[int, ...], tnorm: TNorm, budget: Budget) -> Answer:
    """The score and the proof of given entities, however poor an answer they are."""
    search, place = Search(query, atoms, tnorm, budget), (entities[:-1], np.array(entities[-1:] or [0]))
    assignment = search.at(*place)
    if not assignment.found.any() and (rest := unfiltered(query.formula)) != query.formula:
        # The nearest miss has the facts, and fails only a comparison.
        near = Search(replace(query, formula=rest), atoms, tnorm, search.spending.remainder()).at(*place)
        assignment = (
            replace(assignment, values=assignment.values | near.values) if near.found.any() else assignment
        )
    return _answers(search, assignment, ClassicalCheck(search, [entities]).known)[0]


def list_known(query: Query, facts: FactAtoms, found: Iterable[tuple[str, ...]], top: int) -> Answers:
    """Answers that a database found, in the order that `ask` would give."""
    graph, rows = facts.graph, list(found)
    columns = {
        each: graph.entities.indices(ids[at] for ids in rows) for at, each in enumerate(query.variables)
    }
    return _first_known(query, graph, Bindings(len(rows), columns).distinct(columns), top)


def known_answer(entities: tuple[int, ...], graph: Graph, prove: Callable[[], Proof]) -> Answer:
    return Answer(*_named(entities, graph.entities), 1.0, (1.0, 1.0), True, prove)


def prove_known(query: Query, graph: Graph, entities: tuple[int, ...]) -> Proof:
    return assess(query, FactAtoms(graph, classical=True), entities, TNorm.PRODUCT, Budget()).proof


def _joined(query: Query, graph: Graph, top: int, budget: Budget) -> Answers | None:
    """The known answers by joins, or None if finding all is costly. A search can stop at the first few."""
    derived = query.program.derived_in(query.formula)  # A search would need the same rows of these.
    spending = Spending(budget if derived else replace(budget, seconds=budget.seconds / 4))
    try:
        return _first_known(query, graph, Join(query, graph, spending, patient=False).answers(), top)
    except TooCostlyError:
        return None


def _first_known(query: Query, graph: Graph, found: Bindings, top: int) -> Answers:
    """Proofs are made on request."""
    count = min(found.size, top or MAX_ANSWERS, MAX_ANSWERS)
    entities = graph.entities

    def prove(ids: tuple[str, ...]) -> Proof:
        return prove_known(query, graph, tuple(map(entities.index, ids)))

    ids = [[entities.ids[at] for at in found.columns[each][:count].tolist()] for each in query.variables]
    names = [[entities.labels.get(each, each) for each in column] for column in ids]
    rows = zip(
        *(zip(*columns, strict=True) if columns else [()] * count for columns in (ids, names)), strict=True
    )
    with _without_collections():
        answers = tuple(Answer(ids, names, 1.0, (1.0, 1.0), True, partial(prove, ids)) for ids, names in rows)
    more = count < found.size
    cuts = (AT_THE_LIMIT,) * (more and count == MAX_ANSWERS)
    return replace(_headed(query, answers, not cuts), cuts=cuts, more=more, more_known=more)


@contextmanager
def _without_collections() -> Iterator[None]:
    """The garbage collector would walk a long list again and again as it grew, and triple its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _headed(query: Query, answers: tuple[Answer, ...], exact: bool) -> Answers:
    names = tuple(variable.name for variable in query.variables)
    return Answers(names, answers, exact, columns=tuple(map(unparse, query.variables)))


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
            with_checkpoints(zip(best.tuples(search.query.variables), scores.tolist(), strict=True))
        )
    ]


def _listed(
    search: Search, best: Assignments, answers: list[Answer], top: int, left_out: LeftOut, floor: float = 0.0
) -> Answers:
    """Those above the floor, best first, with how far the list can be trusted."""
    bar = float(best.lower.min()) if top and len(best) == top else floor
    settled = all(each.settled for each in answers)
    exact = settled and left_out.bound <= bar + 1e-12 and all(len({*each.bounds}) == 1 for each in answers)
    cuts = search.spending.cuts
    if len(answers) == MAX_ANSWERS:
        cuts += (AT_THE_LIMIT,)
    if not settled:
        cuts += ("ran out of time in telling which answers are known",)
    ranked = sorted(
        (each for each in answers if each.score > floor), key=lambda each: (-each.score, not each.known)
    )
    cuts = () if exact else cuts or ("rows list only their best tails",)
    return replace(_headed(search.query, tuple(ranked), exact), cuts=cuts, more=left_out.some)
