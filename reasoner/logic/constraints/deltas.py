"""Delta rules: what one more fact does to a formula, said as formulas about the graph without it.

The fact's ends are the variables `HEAD` and `TAIL`. So one join tries many facts, each alone, starting from
those ends, on the indexes that the graph already has.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import (
    And,
    Atom,
    Equal,
    Exists,
    Formula,
    HasType,
    Leaf,
    Not,
    Or,
    Program,
    Query,
    Repeat,
    children,
    leaves,
    map_children,
    map_leaves,
    predicate,
    substituted,
    terms,
)
from reasoner.grammar.linking import definitions_used

HEAD, TAIL = Variable("<head>"), Variable("<tail>")
_AFTER, _GAINED = "\0after ", "\0gained "  # Before a name, these make that of a definition.
_ANY_STEPS = Repeat(0)


class Addition:
    """The adding of a fact of one relation, as the formulas of one resolved query see it."""

    def __init__(self, relation: str, program: Program):
        self._relation, self._program, self._numbers = relation, program, count()
        self._changed = {relation} - program.definitions.keys()
        """The relation, and the definitions that rest on it."""
        self._changed |= {
            name
            for name, definition in program.definitions.items()
            if any(self._is_changed(leaf) for part in self._parts(definition) for leaf in leaves(part))
        }
        self._wanted: list[str] = []
        self._definitions: dict[str, Query] = {}

    def after(self, formula: Formula) -> Formula:
        """What holds where the formula does once the fact is added."""
        return self._finished(map_leaves(formula, self._after))

    def gains(self, formula: Formula) -> list[Formula]:
        """One of these holds where the formula then has a proof that it did not have.

        That proof uses the fact, or else a `not` that the fact makes true.
        """
        return list(map(self._finished, self._changes(formula, gained=True)))

    def losses(self, formula: Formula) -> list[Formula]:
        """One of these holds wherever the fact makes the formula false, and only where it was true."""
        return list(map(self._finished, self._changes(formula, gained=False)))

    @property
    def needs_constants(self) -> bool:
        """Whether the formulas so far use definitions that name the fact, and so serve one at a time."""
        return bool(self._definitions)

    def program(self, head: Constant, tail: Constant) -> Program:
        """The definitions that the formulas so far use, for one fact."""
        own = {
            name: replace(each, formula=substituted(each.formula, {HEAD: head, TAIL: tail}))
            for name, each in self._definitions.items()
        }
        components = {
            mark + name: frozenset(mark + each for each in component)
            for name, component in self._program.components.items()
            for mark in ("", _AFTER, _GAINED)
        }
        return Program({**self._program.definitions, **own}, components)

    def _after(self, leaf: Leaf) -> Formula:
        if not self._is_changed(leaf):
            return leaf
        if direct := self._through_the_fact(leaf):
            return Or((leaf, direct))
        body = self._written_out(leaf)
        return map_leaves(body, self._after) if body else self._marked(leaf, _AFTER)

    def _changes(self, formula: Formula, gained: bool) -> Iterator[Formula]:
        """The ways to gain the formula or to lose it: one for each place where the relation counts."""

        def held(part: Formula, afterwards: bool) -> Formula:
            return map_leaves(part, self._after) if afterwards else part

        match formula:
            case And(parts):
                for place, part in enumerate(parts):
                    for way in self._changes(part, gained):
                        yield And((way, *(held(each, gained) for each in parts[:place] + parts[place + 1 :])))
            case Or(parts):
                yield from (way for part in parts for way in self._changes(part, gained))
            case Exists(variable, body):
                yield from (Exists(variable, way) for way in self._changes(body, gained))
            case Not(operand):
                for way in self._changes(operand, not gained):
                    yield And((way, Not(held(operand, gained))))
            case Atom() | HasType() if self._is_changed(formula):
                yield from self._derivations(formula) if gained else [formula] * self._can_be_lost(formula)

    def _derivations(self, leaf: Atom | HasType) -> Iterator[Formula]:
        if direct := self._through_the_fact(leaf):
            yield direct
        elif isinstance(leaf, Atom) and leaf.repeat:
            yield from self._walks(leaf, leaf.repeat)
        elif body := self._written_out(leaf):
            yield from self._changes(body, gained=True)
        else:
            yield self._marked(leaf, _GAINED)

    def _written_out(self, leaf: Leaf) -> Formula | None:
        """If it is the plain use of a definition that does not recurse."""
        name = predicate(leaf) or ""
        if name in self._program.components or (isinstance(leaf, Atom) and leaf.repeat):
            return None
        definition = self._program.definitions[name]
        return substituted(
            self._apart(definition.formula), dict(zip(definition.variables, terms(leaf), strict=True))
        )

    def _through_the_fact(self, leaf: Leaf) -> Formula | None:
        """For the relation itself, or its `+` or `*`, where a walk need never take the fact twice."""
        if not isinstance(leaf, Atom) or leaf.relation in self._program.definitions:
            return None
        if leaf.repeat is None:
            return And((Equal(leaf.head, HEAD), Equal(leaf.tail, TAIL)))
        if leaf.repeat not in (_ANY_STEPS, Repeat(1)):
            return None
        # A cycle implies the first of these, which rules most facts out without trying any entity.
        legs = [(TAIL, HEAD)] * (leaf.head == leaf.tail) + [(TAIL, leaf.tail), (leaf.head, HEAD)]
        return And(tuple(Atom(leaf.relation, start, end, repeat=_ANY_STEPS) for start, end in legs))

    def _walks(self, closure: Atom, steps: Repeat) -> Iterator[Formula]:
        """Those with a step that is gained, by how many steps come before it."""

        def leg(start: Term, end: Term, least: int, most: int | None) -> Formula:
            walk = Atom(closure.relation, start, end, repeat=Repeat(least, most))
            return Equal(start, end) if most == 0 else self._after(walk)

        start, end = self._fresh(), self._fresh()
        places = max(steps.least, 1) if steps.most is None else steps.most
        for step in self._derivations(Atom(closure.relation, start, end)):
            for earlier in range(places):
                is_open = steps.most is None and earlier + 1 == places
                before = leg(closure.head, start, earlier, None if is_open else earlier)
                least, most = max(steps.least - earlier - 1, 0), steps.most and steps.most - earlier - 1
                yield Exists(start, Exists(end, And((step, leg(end, closure.tail, least, most), before))))

    def _is_changed(self, leaf: Leaf) -> bool:
        is_stored_type = isinstance(leaf, HasType) and not leaf.defined
        return predicate(leaf) in self._changed and not is_stored_type

    def _can_be_lost(self, leaf: Leaf) -> bool:
        def negates(formula: Formula) -> bool:
            if isinstance(formula, Not):
                return any(map(self._is_changed, leaves(formula)))
            return any(map(negates, children(formula)))

        return any(map(negates, self._parts(Query((), leaf))))

    def _parts(self, query: Query) -> list[Formula]:
        """Its formula, and those of the definitions that it rests on."""
        used = definitions_used(query, self._program.definitions.get)
        return [each.formula for each in (query, *used.values())]

    def _marked(self, leaf: Leaf, mark: str) -> Leaf:
        assert isinstance(leaf, Atom | HasType)
        self._wanted.append(name := f"{mark}{predicate(leaf)}")
        return replace(leaf, relation=name) if isinstance(leaf, Atom) else replace(leaf, type=name)

    def _finished(self, formula: Formula) -> Formula:
        """As a resolved formula, with all the definitions that it uses made."""
        while self._wanted:
            if (name := self._wanted.pop()) not in self._definitions:
                self._definitions[name] = self._definition(name)
        return self._apart(formula)

    def _definition(self, name: str) -> Query:
        ends = self._fresh(), self._fresh()
        stored = Query(ends, Atom(self._relation, *ends))
        old = self._program.definitions.get(name.partition(" ")[2], stored)
        if name.startswith(_AFTER):
            return replace(old, formula=self._apart(map_leaves(old.formula, self._after)))
        return replace(old, formula=self._apart(Or(tuple(self._changes(old.formula, gained=True)))))

    def _apart(self, formula: Formula) -> Formula:
        """With a variable of its own for each quantifier."""
        formula = map_children(formula, self._apart)
        if isinstance(formula, Exists):
            return Exists(fresh := self._fresh(), substituted(formula.body, {formula.variable: fresh}))
        return formula

    def _fresh(self) -> Variable:
        return Variable("<any>", next(self._numbers))
