"""The best assignments of a query's answer variables."""

from dataclasses import dataclass, replace

import numpy as np

from reasoner.grammar.expression import Constant, Variable
from reasoner.grammar.formula import Atom, Query, leaves
from reasoner.graph import Floats, Ints
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Budget, Spending
from reasoner.logic.execution.beam import Demand, Given
from reasoner.logic.execution.executor import Executor
from reasoner.logic.execution.truths import Truths, strongest
from reasoner.logic.planning.plan import Plans
from reasoner.logic.recursion.predicates import Predicates
from reasoner.logic.tnorms import TNorm


@dataclass(frozen=True, eq=False)
class Assignments:
    """Values for every variable of a query, answer variables and witnesses alike."""

    values: dict[Variable, Ints]
    """Each [count]."""
    found: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, truths: Truths, entities: Ints, focus: Variable | None, given: Given) -> "Assignments":
        chosen = truths.at(entities)
        values = {**chosen.witnesses, **{name: np.full(len(entities), each) for name, each in given.items()}}
        return cls(values | ({focus: entities} if focus else {}), chosen.found, chosen.lower, chosen.upper)

    @classmethod
    def concatenate(cls, parts: list["Assignments"]) -> "Assignments":
        values = {name: np.concatenate([part.values[name] for part in parts]) for name in parts[0].values}
        columns = zip(*((part.found, part.lower, part.upper) for part in parts), strict=True)
        return cls(values, *map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, rows: Ints) -> "Assignments":
        values = {name: each[rows] for name, each in self.values.items()}
        return Assignments(values, self.found[rows], self.lower[rows], self.upper[rows])

    def tuples(self, variables: tuple[Variable, ...]) -> list[tuple[int, ...]]:
        columns = [self.values[variable].tolist() for variable in variables]
        return list(zip(*columns, strict=True)) if columns else [()] * len(self)


@dataclass(frozen=True)
class LeftOut:
    """What a search knows of the assignments that it did not keep."""

    bound: float = 0.0
    """None of them is truer than this."""
    some: bool = False
    """Whether it met one that is above the floor."""


class Search:
    """One resolved query on one `Atoms`.

    Answer variables are fixed one after another, best first, each by a plan in which the later
    ones are existential. This is branch and bound: a prefix is extended only while it could still
    reach the list.
    """

    def __init__(
        self,
        query: Query,
        atoms: Atoms,
        tnorm: TNorm = TNorm.PRODUCT,
        budget: Budget | None = None,
        plans: Plans | None = None,
    ):
        self.query, self.tnorm, self.spending = query, tnorm, Spending(budget or Budget())
        self.atoms = Predicates(atoms, query.program, tnorm, self.spending)
        self.plans = plans or Plans(query)
        self.orientation, self._foci = self.plans.orientation, self.plans.foci
        self._executor = Executor(self.atoms, self.orientation, tnorm, self.spending)
        self.pointwise = self._executor.pointwise

    def anchors(self) -> tuple[Ints, Ints]:
        """The directed relations and the heads of the whole rows that the query's constants need."""
        graph = self.atoms.graph
        edges = (
            self.orientation.edge(leaf, graph)
            for leaf in leaves(self.query.formula)
            if isinstance(leaf, Atom) and not self.query.program.derives(leaf)
        )
        rows = [
            (relation, graph.entities.index(head.name))
            for relation, head, _ in edges
            if isinstance(head, Constant)
        ]
        relations, heads = np.array(rows, np.int64).reshape(-1, 2).T
        return relations, heads

    def truths(self, prefix: tuple[int, ...] = (), wanted: Floats | None = None, top: int = 0) -> Truths:
        """The truth for each value of the next answer variable, once those before it are fixed."""
        focus = self._foci[len(prefix)]
        truths = self._executor.run(
            self.plans[len(prefix)], focus, self._given(prefix), Demand(lambda: wanted), top
        )
        return truths.over(len(self.atoms.graph.entities) if focus else 1)

    def at(self, prefix: tuple[int, ...], entities: Ints) -> Assignments:
        """Some values of the last answer variable, with the search steered towards them."""
        wanted = np.bincount(entities, minlength=len(self.atoms.graph.entities)).astype(np.float64)
        return Assignments.of(self.truths(prefix, wanted), entities, self._foci[-1], self._given(prefix))

    def best(self, count: int, floor: float = 0.0) -> tuple[Assignments, LeftOut]:
        """Up to `count` assignments above `floor`, best first, and what is known of all others."""
        kept = _TopK(count, floor, self.atoms.predicts)
        self._extend((), kept)
        return kept.settle(), kept.left_out

    def _given(self, prefix: tuple[int, ...]) -> Given:
        return dict(zip(self.query.variables, prefix, strict=False))

    def _extend(self, prefix: tuple[int, ...], kept: "_TopK") -> None:
        focus, is_last = self._foci[len(prefix)], len(prefix) + 1 == len(self._foci)
        truths = self.truths(prefix, top=is_last * (kept.count + 1))  # One more tells whether there are more.
        if focus is None or is_last:
            taken = kept.choose(truths)
            kept.add(Assignments.of(truths, taken, focus, self._given(prefix)))
        elif self.spending.out_of_time():
            # The later answer variables have witnesses, which complete each value without more plans.
            taken = kept.choose(truths)
            some = Assignments.of(truths, taken, focus, self._given(prefix))
            kept.add(some if truths.lower is truths.found else replace(some, lower=np.zeros(len(some))))
            kept.left_out = replace(kept.left_out, bound=max(kept.left_out.bound, float(truths.upper.max())))
        else:
            spending, pruned = self.spending, self.atoms.pruned
            priority = truths.found if pruned else truths.upper
            limit = max(spending.budget.branches, min(kept.count, 1000)) if pruned else len(priority)
            order = strongest(priority, limit) if priority.any() else priority.argmax(0, keepdims=True)
            tried = 0
            for entity in order.tolist():
                if tried and (priority[entity] <= kept.bar or spending.out_of_time()):
                    break
                self._extend((*prefix, entity), kept)
                tried += 1
            taken = order[:tried]
            if pruned:
                spending.cut(focus, f"tried only its best {tried} values")
        kept.pass_over(truths, taken)


class _TopK:
    """The best assignments so far."""

    def __init__(self, count: int, floor: float, predicts: bool):
        self.count, self._floor, self._predicts = count, floor, predicts
        self.bar = floor
        """What a further assignment must beat."""
        self.left_out = LeftOut()
        self._parts: list[Assignments] = []
        self._held = 0

    def choose(self, truths: Truths) -> Ints:
        """The entities that could be among the best."""
        best = strongest(truths.found, self.count)
        return best[truths.found[best] > self._floor]

    def add(self, assignments: Assignments) -> None:
        self._parts.append(assignments)
        self._held += len(assignments)
        if self._held >= self.count:
            self.bar = float(self.settle().found[-1])

    def pass_over(self, candidates: Truths | Assignments, taken: Ints) -> None:
        """Note the candidates that are not taken."""
        bound = float(np.delete(candidates.upper, taken).max(initial=self.left_out.bound))
        # On stored facts only a timeout parts the two, and what it left open is not yet an answer.
        truths = candidates.found if self._predicts else candidates.lower
        self.left_out = LeftOut(
            bound, self.left_out.some or bool((np.delete(truths, taken) > self._floor).any())
        )

    def settle(self) -> Assignments:
        held = Assignments.concatenate(self._parts)
        best = strongest(held.found, self.count)
        self.pass_over(held, best)
        self._parts, self._held = [held[best]], len(best)
        return self._parts[0]
