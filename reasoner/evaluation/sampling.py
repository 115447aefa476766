"""Drawing benchmark queries from any graph, by BetaE's protocol (Ren and Leskovec 2020)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from random import Random

import numpy as np

from reasoner.evaluation.cycles import CYCLES, cycle_query
from reasoner.evaluation.shapes import NEGATION, SHAPES, UNION, Case, Structure, is_chain, to_query
from reasoner.evaluation.traversal import Traversal
from reasoner.grammar.formula import Query
from reasoner.graph import Graph, inverse
from reasoner.graph.arrays import offsets_of, order_by, run_starts
from reasoner.logic.known import known_answers

MOST_ANSWERS = 100
_PATIENCE = 5_000  # Draws in a row that bring nothing new, after which a shape is taken to be used up.


def query_of(case: Case, graph: Graph, *, negate_atoms: bool = False) -> Query:
    if case.shape in CYCLES:
        return cycle_query(case.shape, case.structure, graph)
    return to_query(case.structure, graph, negate_atoms=negate_atoms)


class _DeadEndError(Exception):
    """A walk that cannot be finished under the protocol's rules."""


class Sampler:
    """Easy answers hold on `earlier`. Hard ones hold only on `whole`, which has the same numbering."""

    def __init__(self, earlier: Graph, whole: Graph):
        self._graphs = earlier.asserted(), whole.asserted()
        self.traversals = Traversal(earlier), Traversal(whole)
        self._size = len(whole.entities)

    def answered(self, case: Case) -> Case:
        """The case with whichever of its answer sets it lacks."""
        easy = self._answers(case, 0) if case.easy is None else case.easy
        return replace(
            case, easy=easy, hard=self._answers(case, 1) - easy if case.hard is None else case.hard
        )

    def sample(self, shape: str, count: int | None, seed: int = 0) -> list[Case]:
        """Distinct queries of one shape: `count` of them, or as many as the graph has."""
        random, cases = Random(f"{shape} {seed}"), list[Case]()
        for structure in (
            self._one_hop(random) if shape == "1p" else self._walks(shape, random, cases.__len__)
        ):
            case = Case(shape, structure)
            answers = self._answers(case, 1)
            easy = self._answers(case, 0) if answers else answers
            lost = len(easy - answers) if "n" in shape else 1
            if 0 < len(answers - easy) <= MOST_ANSWERS and 0 < lost <= MOST_ANSWERS:
                cases.append(replace(case, easy=easy, hard=answers - easy))
                if len(cases) == count:
                    break
        return cases

    def _answers(self, case: Case, which: int) -> frozenset[int]:
        if case.shape in CYCLES:
            graph = self._graphs[which]
            return frozenset(entity for (entity,) in known_answers(query_of(case, graph), graph))
        return self.traversals[which].answers(case.structure)

    def _one_hop(self, random: Random) -> list[Structure]:
        keys = np.unique(self._graphs[1].without(self._graphs[0]).adjacency.keys).tolist()
        random.shuffle(keys)
        return [(key % self._size, (key // self._size,)) for key in keys]

    def _walks(self, shape: str, random: Random, kept: Callable[[], int]) -> Iterator[Structure]:
        seen, idle, last = set(), 0, 0
        while idle < _PATIENCE:
            idle, last = (idle + 1 if kept() == last else 0), kept()
            answer = random.randrange(self._size)
            try:
                if shape in CYCLES:
                    structure = self._close(CYCLES[shape], answer, random)
                else:
                    structure = self._fill(SHAPES[shape], answer, random)
            except _DeadEndError:
                continue
            if (key := _unordered(structure)) not in seen:
                seen.add(key)
                yield structure

    def _fill(self, shape: Structure, target: int, random: Random) -> Structure:
        if not is_chain(shape):
            branches = tuple(
                (UNION,) if each == ("u",) else self._fill(each, target, random) for each in shape
            )
            if len(set(branches)) < len(branches):
                raise _DeadEndError
            return branches
        source, steps = shape
        walked: list[int] = []
        for step in reversed(steps):
            relation, target = (NEGATION, target) if step == "n" else self._back(target, random)
            walked.insert(0, relation)
        if any(inverse(first) == second for first, second in pairwise(walked)):
            raise _DeadEndError
        return (target if source == "e" else self._fill(source, target, random)), tuple(walked)

    def _close(self, edges: tuple[str, ...], answer: int, random: Random) -> Structure:
        placed, relations = {"x": answer}, list[int]()
        for source, target in map(tuple, edges):
            if source in placed:
                between = [each for each, tails in self._around(placed[source]) if placed[target] in tails]
                unused = [
                    each
                    for each in between
                    if (source + target, each) not in zip(edges, relations, strict=False)
                ]
                if not unused:
                    raise _DeadEndError
                relations.append(random.choice(unused))
            else:
                relation, entity = self._back(placed[target], random)
                if entity in placed.values():
                    raise _DeadEndError
                placed[source] = entity
                relations.append(relation)
        return placed["e"], tuple(relations)

    def _back(self, target: int, random: Random) -> tuple[int, int]:
        """A uniform incoming relation, and then a uniform source."""
        firsts, relations, starts, stops = self._by_head
        if firsts[target] == firsts[target + 1]:
            raise _DeadEndError
        row = random.randrange(firsts[target], firsts[target + 1])
        source = self._graphs[1].adjacency.tails[random.randrange(starts[row], stops[row])]
        return inverse(relations[row]), int(source)

    def _around(self, head: int) -> Iterator[tuple[int, frozenset[int]]]:
        firsts, relations, *_ = self._by_head
        for relation in relations[firsts[head] : firsts[head + 1]]:
            yield relation, self.traversals[1].step(frozenset([head]), relation)

    @cached_property
    def _by_head(self) -> list[memoryview]:
        """Each entity's first row; and for each row, its relation and the span of its edges."""
        keys = self._graphs[1].adjacency.keys
        starts = np.flatnonzero(run_starts(keys))
        relations, heads = np.divmod(keys[starts], self._size)
        order, firsts = order_by(heads), offsets_of(np.bincount(heads, minlength=self._size))
        columns = firsts, relations[order], starts[order], np.append(starts[1:], len(keys))[order]
        return [each.data for each in columns]  # A view gives plain ints as quickly as a list does.


def _unordered(structure: Structure) -> object:
    """What two structures share if they differ only in the order of their branches."""
    if not is_chain(structure):
        return frozenset(each if each == (UNION,) else _unordered(each) for each in structure)
    source, steps = structure
    return (_unordered(source) if isinstance(source, tuple) else source), steps
