"""Variables that a join needs only as witnesses, and how few of their values will do.

A variable that is left only in k inequalities has a value that meets them all among any k + 1 of its values.
For several such variables, that is a *representative set* of their rows.
"""

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import Equal, Formula, Not, free_variables, unbound
from reasoner.graph import Ints, Mask
from reasoner.graph.arrays import order_by, run_starts
from reasoner.logic.values.bindings import Bindings

Rivals = Mapping[Hashable, int]
"""For each variable that is left only in inequalities, how many those are."""

_MOST_RIVALS = 5
"""A representative set grows with their factorial, and soon takes longer to find than it saves."""


@dataclass(frozen=True)
class Wanted:
    """The columns that a join is to give."""

    columns: Sequence[Hashable]
    rivals: Rivals = field(default_factory=dict)
    """Those of which a representative set will do."""

    @property
    def whole(self) -> set[Hashable]:
        return {each for each in self.columns if each not in self.rivals}

    def missing(self, rows: Bindings) -> list[Variable]:
        return [each for each in self.columns if isinstance(each, Variable) and each not in rows.columns]

    def besides(self, pending: Iterable[Formula]) -> set[Hashable]:
        """These and the variables of some conjuncts."""
        return {*self.columns, *(variable for each in pending for variable in free_variables(each))}

    def rivals_with(self, pending: Iterable[Formula]) -> Rivals:
        """The variables that neither these columns nor some conjuncts need for more than inequalities."""
        counts, whole = Counter(self.rivals), self.whole
        for conjunct in pending:
            (counts.update if _is_inequality(conjunct) else whole.update)(free_variables(conjunct))
        return {variable: count for variable, count in counts.items() if variable not in whole}


@dataclass(frozen=True)
class Branch:
    """Conjuncts with variables of their own, which the others know at most from inequalities."""

    conjuncts: list[Formula]
    roots: list[Variable]
    """The bound variables that it hangs from."""
    own: set[Variable]
    rivals: Rivals
    """Those of its own that are in inequalities outside it."""


def branches(pending: Sequence[Formula], bound: Container[object], wanted: Wanted) -> Iterator[Branch]:
    """The connected parts of what is unbound that hold no variable which is wanted whole."""
    ties = [each for each in pending if not _is_inequality(each)]
    parts: list[set[Variable]] = []
    for tied in (set(unbound(each, bound)) for each in ties):
        parts = [each for each in parts if not each & tied] + [tied.union(*filter(tied.intersection, parts))]
    for own in (each for each in parts if each.isdisjoint(wanted.whole)):
        ends = (end for each in map(free_variables, ties) if own.intersection(each) for end in each)
        roots = [each for each in dict.fromkeys(ends) if each not in own]
        inside = [each for each in pending if set(free_variables(each)) <= own.union(roots)]
        rivals = wanted.rivals_with([each for each in pending if each not in inside])
        yield Branch(inside, roots, own, {each: count for each, count in rivals.items() if each in own})


def representatives(rows: Bindings, rivals: Rivals) -> Bindings:
    """Some of the rows, in order, which serve as all would, whatever values `rivals` must differ from."""
    spare = [key for key in rows.columns if key in rivals]
    counts = tuple(rivals[key] for key in spare)
    if not spare or sum(counts) > _MOST_RIVALS or (most := _most_kept(counts)) >= rows.size:
        return rows
    _, groups = rows.numbered([key for key in rows.columns if key not in rivals])
    kept = np.bincount(groups)[groups] <= most
    crowded = np.flatnonzero(~kept)
    crowded = crowded[order_by(groups[crowded])]
    _keep(kept, crowded, groups, [rows.columns[key] for key in spare], counts)
    return rows[kept]


def _keep(kept: Mask, rows: Ints, groups: Ints, columns: Sequence[Ints], counts: tuple[int, ...]) -> None:
    """Keep the first row of each group. If one of its values is ruled out, a row with another must serve."""
    starts = run_starts(groups[rows])
    kept[rows[starts]] = True
    if len(rows) and any(counts):
        firsts = rows[starts][starts.cumsum() - 1]
        for place, fewer in _with_one_less(counts):
            _keep(kept, rows[columns[place][rows] != columns[place][firsts]], groups, columns, fewer)


@cache
def _most_kept(counts: tuple[int, ...]) -> int:
    return 1 + sum(_most_kept(fewer) for _, fewer in _with_one_less(counts))


def _with_one_less(counts: tuple[int, ...]) -> Iterator[tuple[int, tuple[int, ...]]]:
    for place, count in enumerate(counts):
        if count:
            yield place, (*counts[:place], count - 1, *counts[place + 1 :])


def _is_inequality(formula: Formula) -> bool:
    """Between two variables."""
    test = formula.operand if isinstance(formula, Not) else formula
    return isinstance(test, Equal) and test.negated == (test is formula) and len(free_variables(test)) == 2
