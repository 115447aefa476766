"""Closures, whose walks may repeat a fact, in Cypher, whose paths may not.

The shortest walk of at least one step repeats no fact, so `*0..` and `*1..` reach what walks do. Any further
steps that a walk must have are then taken one at a time. Only the `DISTINCT` ends are asked for, which lets
the server search breadth first and not list paths.
"""

from dataclasses import dataclass

from reasoner.adapters.neo4j.compiler.scope import Scope, block
from reasoner.adapters.neo4j.layout import PREDICTED
from reasoner.grammar.expression import Constant, Term
from reasoner.grammar.formula import Atom, Formula, Repeat, leaves

_WRITTEN_OUT = 8
"""The most single steps that each get a clause. More are taken in a loop."""
_NO_LIMIT = 2**31 - 1
"""Without an upper bound, Neo4j 5.5 lists every path."""


@dataclass(frozen=True)
class Reach:
    """The entities at which the walks of a closure end, if they start from one of its terms."""

    closure: Atom
    backwards: bool

    @property
    def source(self) -> Term:
        return self.closure.tail if self.backwards else self.closure.head

    @property
    def target(self) -> Term:
        return self.closure.head if self.backwards else self.closure.tail

    def search(self, scope: Scope, end: str) -> list[str]:
        """Clauses with one row for each of them, which is named `end`. They forget all other variables."""
        repeat = self.closure.repeat
        assert repeat
        single = _single_steps(repeat)
        source, node = scope.name(self.source), scope.fresh("n") if single else end
        lengths = f"*{repeat.least - single}..{_NO_LIMIT if repeat.most is None else repeat.most - single}"
        clauses = [self._steps(scope, source, node, lengths), f"WITH DISTINCT {node}"]
        if single > _WRITTEN_OUT:
            return clauses + self._loop(scope, node, end, single)
        for left in reversed(range(single)):
            start, node = node, scope.fresh("n") if left else end
            clauses += [self._step(scope, start, node), f"WITH DISTINCT {node}"]
        return clauses

    def _loop(self, scope: Scope, start: str, end: str, steps: int) -> list[str]:
        starts, frontier, each, other = map(scope.fresh, "aann")
        step = [f"UNWIND {frontier} AS {each}", self._step(scope, each, other), f"RETURN DISTINCT {other}"]
        turns = f"{scope.fresh('e')} IN range(1, {steps})"
        return [
            f"WITH collect({start}) AS {starts}",
            f"UNWIND reduce({frontier} = {starts}, {turns} | COLLECT {block(step)}) AS {end}",
            f"WITH {end}",
        ]

    def _step(self, scope: Scope, start: str, end: str) -> str:
        edge = scope.fresh("r")
        link = f"{edge}:{scope.view.types_of(self.closure.relation)}"
        return f"MATCH {self._pattern(start, link, end)} WHERE {self._test(scope, edge)}"

    def _steps(self, scope: Scope, start: str, end: str, lengths: str) -> str:
        path, edge = scope.fresh("p"), scope.fresh("r")
        types, test = f":{scope.view.types_of(self.closure.relation)}", self._test(scope, edge)
        if types == f":!{PREDICTED}":  # A pattern of variable length cannot negate a type.
            types, test = "", f"type({edge}) <> '{PREDICTED}' AND {test}"
        pattern = self._pattern(start, types + lengths, end)
        return f"MATCH {path} = {pattern} WHERE all({edge} IN relationships({path}) WHERE {test})"

    def _pattern(self, start: str, link: str, end: str) -> str:
        return f"({start})<-[{link}]-({end})" if self.backwards else f"({start})-[{link}]->({end})"

    def _test(self, scope: Scope, edge: str) -> str:
        test, entered = (
            scope.states(edge, self.closure.relation),
            "startNode" if self.backwards else "endNode",
        )
        return f"{test} AND {entered}({edge}):{scope.view.nodes}" if scope.view.node_labels else test


def anchored(formula: Formula) -> Reach | None:
    """If it is a closure with a constant, the walks from there. A statement lists their ends only once."""
    if not isinstance(formula, Atom) or not formula.repeat:
        return None
    reaches = (Reach(formula, backwards) for backwards in (False, True))
    return next((each for each in reaches if isinstance(each.source, Constant)), None)


def anchored_in(formula: Formula) -> list[Reach]:
    return list(dict.fromkeys(filter(None, map(anchored, leaves(formula)))))


def loops(formula: Formula) -> bool:
    """Whether its statement has a `COLLECT` subquery, which came with Neo4j 5.6."""
    repeats = (leaf.repeat for leaf in leaves(formula) if isinstance(leaf, Atom) and leaf.repeat)
    return any(_single_steps(repeat) > _WRITTEN_OUT for repeat in repeats)


def _single_steps(repeat: Repeat) -> int:
    return max(repeat.least - 1, 0)
