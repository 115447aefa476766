"""Tree-like queries of one form, run together on the model's device.

This is the fast path of `logic.executor` where only truth values are wanted, with no bounds or witnesses.
It follows the same plans and picks the same sources, so it gives the same values. For each hop of a whole
batch, only the numbers of those sources go to the host.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import groupby
from typing import cast

import numpy as np
import torch
from torch import Tensor

from reasoner.evaluation.queries import truths_of
from reasoner.evaluation.ranks import Table
from reasoner.gpu.devices import HOST
from reasoner.gpu.scatter import scatter_max
from reasoner.gpu.tensor import AtomicTensor
from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import Atom, Query
from reasoner.graph import Ints, inverse
from reasoner.graph.arrays import owners, spans
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Budget
from reasoner.logic.execution.beam import TRACE, UNLIKELY
from reasoner.logic.execution.search import Search
from reasoner.logic.planning.plan import All, Either, Eliminate, Negate, Plan, parts_of
from reasoner.logic.tnorms import TNorm, negation

_CELLS = 2**24  # Entities, or stored edges, over all the queries of a batch: 128 MB for each table.

_Demand = Callable[[], Tensor | None]


def truth_tables(queries: Sequence[Query], atoms: Atoms, tnorm: TNorm, budget: Budget) -> Iterator[Table]:
    """As `truths_of`, in batches on a GPU wherever the model and the queries allow."""
    if not isinstance(atoms, AtomicTensor) or atoms.estimator.device == HOST:
        yield from truths_of(queries, atoms, tnorm, budget)
        return
    graph, searches = atoms.graph, (Search(query, atoms, tnorm, budget) for query in queries)
    largest = np.bincount(graph.facts.relation).max(initial=len(graph.entities))
    size = max(1, _CELLS // int(largest))
    for form, group in groupby(searches, lambda each: _form(each, each.plans[0], *each.query.variables)):
        alike = list(group)
        if form is None:
            yield from truths_of([each.query for each in alike], atoms, tnorm, budget)
            continue
        for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
            yield _Batch(batch, atoms, tnorm, budget).run([each.plans[0] for each in batch], lambda: None)


def _form(search: Search, plan: Plan, focus: Variable) -> object:
    """A plan less its names, or None unless it is a tree that is read from constants to the focus."""
    match plan:
        case Atom():
            _, source, target = _edge(search, plan)
            return Atom if isinstance(source, Constant) and target == focus else None
        case Eliminate(variable, own) if plan.hop and _edge(search, plan.hop)[1:] == (variable, focus):
            forms = [_form(search, own, variable)]
        case All() | Either() | Negate():
            forms = [_form(search, part, focus) for part in parts_of(plan)]
        case _:
            return None
    return (type(plan), *forms) if forms and None not in forms else None


def _edge(search: Search, atom: Plan) -> tuple[int, Term, Term]:
    assert isinstance(atom, Atom)
    return search.orientation.edge(atom, search.atoms.graph)


class _Batch:
    """Every table is [queries, entities]."""

    def __init__(self, searches: Sequence[Search], atoms: AtomicTensor, tnorm: TNorm, budget: Budget):
        self._searches, self._atoms, self._tnorm = searches, atoms, tnorm
        self._facts, self._size = atoms.graph.adjacency, len(atoms.graph.entities)
        self._beam_width = (
            (budget.beam_width or atoms.beam_width) if self._size > budget.small else self._size
        )
        self._on_device = partial(torch.as_tensor, device=atoms.estimator.device)

    def run(self, plans: Sequence[Plan], demand: _Demand) -> Tensor:
        """The truth of each query's plan."""
        parts = list(zip(*map(parts_of, plans), strict=True))
        match plans[0]:
            case Negate():
                return negation(self.run(parts[0], demand), self._atoms.negation_scale)
            case Either():
                return reduce(self._tnorm.either, (self.run(part, demand) for part in parts))
            case All():
                so_far = self.run(parts[0], demand)
                for part in parts[1:]:
                    so_far = self._tnorm.both(so_far, self.run(part, partial(_narrowed, demand, so_far)))
                return so_far
            case Eliminate():
                own, links = parts
                return self._hop(own, self._edges([link.parts[0] for link in links])[0], demand)
            case _:
                relations, constants = self._edges(plans)
                heads = self._atoms.graph.entities.indices([each.name for each in constants])
                return cast(Tensor, self._atoms.table(relations, heads))

    def _edges(self, atoms: Sequence[Plan]) -> tuple[Ints, Sequence[Term]]:
        """The directed relation and the source of each query's atom."""
        relations, sources, _ = zip(*map(_edge, self._searches, atoms), strict=True)
        return np.array(relations), sources

    def _hop(self, own: Sequence[Plan], relations: Ints, demand: _Demand) -> Tensor:
        @cache
        def nominated() -> Tensor | None:
            if (wanted := demand()) is None:
                return None
            return self._project(wanted, inverse(relations), wanted, -(-self._beam_width // 2), TNorm.PRODUCT)

        priorities = truths = self.run(own, nominated)
        crowded = (truths > truths.amax(1, keepdim=True) / 2).sum(1, keepdim=True) > self._beam_width
        if crowded.any():
            if (hint := nominated()) is None:
                hint = torch.zeros_like(truths)
                hint[self._stored(relations)[:2]] = 1
            hint = hint + UNLIKELY * hint.amax(1, keepdim=True) + TRACE
            priorities = truths.where(~crowded, truths * hint)
        return self._project(truths, relations, priorities, self._beam_width, self._tnorm)

    def _project(
        self, weights: Tensor, relations: Ints, priorities: Tensor, count: int, tnorm: TNorm
    ) -> Tensor:
        """Eq. 13, along every stored fact, and along the predictions of each query's first sources."""

        def sent(queries: Tensor, heads: Tensor, tails: Tensor, truths: Tensor) -> Tensor:
            values = tnorm.both(weights[queries, heads], truths.double())
            return scatter_max(values, queries * self._size + tails, weights.numel()).view_as(weights)

        best, entities = (each[:, :count] for each in priorities.sort(stable=True, descending=True))
        chosen = torch.stack([(best > 0).nonzero()[:, 0], entities[best > 0]])
        queries, heads = chosen.cpu().numpy()
        arrived = sent(*self._stored(relations))
        for cut in self._atoms.best_predictions(relations[queries], heads):
            sources = chosen[:, cut.batch][:, cut.rows]
            arrived = arrived.maximum(sent(sources[0], sources[1], cut.tails, cut.truths))
        return arrived

    def _stored(self, relations: Ints) -> tuple[Tensor, ...]:
        """The query, head, tail and truth of each fact of the queries' relations, loaded for this hop."""
        facts = self._facts
        offsets, edges = spans(*facts.keys.searchsorted(np.stack([relations, relations + 1]) * self._size))
        columns = owners(offsets), facts.keys[edges] % self._size, facts.tails[edges], facts.truths[edges]
        return tuple(map(self._on_device, columns))


def _narrowed(demand: _Demand, found: Tensor) -> Tensor:
    return found if (outer := demand()) is None else (found + TRACE) * outer
