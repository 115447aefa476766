"""From a formula to the order in which its variables are eliminated.

The planner only moves quantifiers: past parts that lack their variable, and past each other. Every
connective is monotone, so neither changes a truth value. Normal forms would, and are not used.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import (
    And,
    Atom,
    Compare,
    Exists,
    Formula,
    HasType,
    Leaf,
    Not,
    Or,
    Query,
    children,
    free_variables,
    implied_facts,
    leaves,
    map_children,
    terms,
)
from reasoner.grammar.printing import unparse
from reasoner.logic.planning.orientation import Orientation, distances


@dataclass(frozen=True)
class All:
    parts: tuple["Plan", ...]

    @cached_property
    def filters(self) -> int:
        """How many of the parts are filters. They come first."""
        return sum(as_filter(part) is not None for part in self.parts)


@dataclass(frozen=True)
class Either:
    parts: tuple["Plan", ...]


@dataclass(frozen=True)
class Negate:
    part: "Plan"


@dataclass(frozen=True)
class Eliminate:
    """The maximum over `variable` of `own` and `link`."""

    variable: Variable
    own: All
    """What is said of the variable apart from the focus. The variable is its focus."""
    link: All
    """What joins the variable to the focus. It is evaluated with the variable given."""

    @property
    def hop(self) -> Atom | None:
        """The link, if it is one atom, so that a projection can take all sources at once."""
        parts = self.link.parts
        return parts[0] if len(parts) == 1 and isinstance(parts[0], Atom) else None

    @cached_property
    def filtered_hop(self) -> tuple[Atom, Formula] | None:
        """The link's one atom and the rest of it, if that is a filter, which a projection can apply too."""
        atoms = [part for part in self.link.parts if isinstance(part, Atom)]
        rest = as_filter(All(tuple(part for part in self.link.parts if not isinstance(part, Atom))))
        return (atoms[0], rest) if len(atoms) == 1 and rest else None

    def stored_hop(self, focus: Variable) -> Atom | None:
        """The fact between the variable and the focus whose property the link compares, if it is alone.

        Only stored facts have properties, so no prediction need be followed.
        """
        tests = (part for part in self.link.parts if isinstance(part, Compare))
        facts = (fact for test in tests for fact in implied_facts(test))
        fact = next((each for each in facts if {each.head, each.tail} == {self.variable, focus}), None)
        if fact is None or (link := as_formula(self.link)) is None:
            return None
        return fact if all(leaf == fact for leaf in leaves(link) if isinstance(leaf, Atom)) else None


Plan = Leaf | All | Either | Negate | Eliminate
"""Evaluates to a truth value for each entity that one variable, the focus, may take."""


class Plans:
    """A plan for each answer variable of a resolved query, or just one if it has none.

    In each, the earlier answer variables must be given, and the later ones are existential. It is made
    when it is first needed, so a search that runs out of time does not wait for the rest.
    """

    def __init__(self, query: Query):
        self.orientation = Orientation(query)
        self.foci: tuple[Variable | None, ...] = query.variables or (None,)
        self._planner = _Planner(self.orientation)
        self._formulas = [_sink_quantifiers(query.formula)]
        for variable in reversed(query.variables[1:]):
            self._formulas.insert(0, _sink(variable, self._formulas[0]))
        self._made: dict[int, Plan] = {}

    def __getitem__(self, place: int) -> Plan:
        if place not in self._made:
            self._made[place] = self._planner.plan(self._formulas[place], self.foci[place])
        return self._made[place]


def parts_of(plan: Plan) -> tuple[Plan, ...]:
    match plan:
        case All(parts) | Either(parts):
            return parts
        case Negate(part):
            return (part,)
        case Eliminate(_, own, link):
            return own, link
        case _:
            return ()


def atoms_of(plan: Plan) -> list[Atom]:
    return [plan] if isinstance(plan, Atom) else [each for part in parts_of(plan) for each in atoms_of(part)]


def as_formula(plan: Plan) -> Formula | None:
    """What a plan says, unless it has a quantifier or a defined type, or says nothing."""
    if isinstance(plan, Eliminate) or (isinstance(plan, HasType) and plan.defined):
        return None
    if isinstance(plan, Leaf):
        return plan
    found = tuple(filter(None, map(as_formula, parts_of(plan))))
    if not found or len(found) < len(parts_of(plan)):
        return None
    if isinstance(plan, Negate):
        return Not(found[0])
    return found[0] if len(found) == 1 else And(found) if isinstance(plan, All) else Or(found)


def as_filter(plan: Plan) -> Formula | None:
    """What a plan says, if it has a comparison and needs neither a prediction nor a search."""
    formula = as_formula(plan)
    kinds = {type(leaf) for leaf in leaves(formula)} if formula else set()
    return formula if Compare in kinds and Atom not in kinds else None


def branching_depth(plan: Plan) -> int:
    """How many loops over a variable's values the plan nests: the size of its cut set."""
    if isinstance(plan, Eliminate) and plan.link.parts and not (plan.hop or plan.filtered_hop):
        return max(branching_depth(plan.own), 1 + branching_depth(plan.link))
    return max(map(branching_depth, parts_of(plan)), default=0)


def outline(plan: Plan, indent: str = "") -> Iterator[str]:
    """The plan as indented lines."""
    parts = parts_of(plan)
    match plan:
        case All((only,)):
            yield from outline(only, indent)
            return
        case All():
            title = "all of" if parts else "any entity"
        case Either():
            title = "any of"
        case Negate():
            title = "not"
        case Eliminate(variable, own, link):
            if plan.hop:
                title, parts = f"project {unparse(variable)} through {unparse(plan.hop)}, from", (own,)
            elif plan.filtered_hop:
                atom, rest = map(unparse, plan.filtered_hop)
                title, parts = f"project {unparse(variable)} through {atom} where {rest}, from", (own,)
            elif link.parts:
                title = f"try each {unparse(variable)}, best first: its candidates, then what it must meet"
            else:
                title, parts = f"the best {unparse(variable)} for", (own,)
        case _:
            title = unparse(plan)
    yield indent + title
    for part in parts:
        yield from outline(part, indent + "  ")


def _sink_quantifiers(formula: Formula) -> Formula:
    formula = map_children(formula, _sink_quantifiers)
    return _sink(formula.variable, formula.body) if isinstance(formula, Exists) else formula


def _sink(variable: Variable, formula: Formula) -> Formula:
    """∃variable, placed around the smallest part that holds all of its occurrences."""
    if isinstance(formula, Leaf):
        return Exists(variable, formula) if variable in terms(formula) else formula
    # A part that lacks the variable comes back as the same object, so one pass finds the holders.
    parts = ((child, _sink(variable, child)) for child in children(formula))
    holders = list(islice(((child, sunk) for child, sunk in parts if sunk is not child), 2))
    if len(holders) == 1 and not isinstance(formula, Not):
        ((holder, sunk),) = holders
        return map_children(formula, lambda child: sunk if child is holder else child)
    return Exists(variable, formula) if holders else formula


@dataclass(frozen=True)
class _Conjunct:
    formula: Formula
    free: tuple[Variable, ...]


class _Planner:
    def __init__(self, orientation: Orientation):
        self._orientation = orientation
        self._eliminations: dict[object, Eliminate] = {}

    def plan(self, formula: Formula, focus: Variable | None) -> Plan:
        match formula:
            case Or(operands):
                return Either(tuple(self.plan(each, focus) for each in operands))
            case Not(operand):
                return Negate(self.plan(operand, focus))
            case And() | Exists():
                variables, conjuncts, pending = set(), [], list[Formula]([formula])
                while pending:
                    part = pending.pop()
                    if isinstance(part, Exists):
                        variables.add(part.variable)
                    if isinstance(part, And | Exists):
                        pending += reversed(children(part))
                    else:
                        conjuncts.append(_Conjunct(part, free_variables(part)))
                return self._conjunction(_groups(conjuncts, variables), variables, focus)
            case _:
                return formula

    def _conjunction(
        self, groups: list[list[_Conjunct]], variables: set[Variable], focus: Variable | None
    ) -> All:
        parts = [self._group(group, variables, focus) for group in groups]
        # Quick and selective parts go first: they tell the later ones where to look.
        return All(tuple(sorted(parts, key=self._urgency)))

    def _group(self, group: list[_Conjunct], variables: set[Variable], focus: Variable | None) -> Plan:
        if variables.isdisjoint(group[0].free):
            return self.plan(group[0].formula, focus)
        # The plans of one query have much in common. Its formulas outlive this, so their ids are keys.
        bound = frozenset(variables.intersection(each for conjunct in group for each in conjunct.free))
        key = tuple(id(conjunct.formula) for conjunct in group), bound, focus
        if key not in self._eliminations:
            self._eliminations[key] = self._eliminate(group, variables, focus)
        return self._eliminations[key]

    def _eliminate(
        self, group: list[_Conjunct], variables: set[Variable], focus: Variable | None
    ) -> Eliminate:
        variable = self._outermost(group, variables, focus)
        inner = variables - {variable}
        own: list[list[_Conjunct]] = []
        link: list[list[_Conjunct]] = []
        for part in _groups(group, inner):
            (link if any(focus in each.free for each in part) else own).append(part)
        return Eliminate(
            variable, self._conjunction(own, inner, variable), self._conjunction(link, inner, focus)
        )

    def _outermost(
        self, group: list[_Conjunct], variables: set[Variable], focus: Variable | None
    ) -> Variable:
        """The variable to eliminate last: the focus's neighbour in a tree, or else one that cuts a cycle."""
        links: dict[Variable, set[Variable]] = {}
        for conjunct in group:
            present = [each for each in conjunct.free if each in variables or each == focus]
            for each in present:
                links.setdefault(each, set()).update(other for other in present if other != each)
        rank, from_constants = self._orientation.rank, self._orientation.from_constants
        if focus is None or focus not in links:
            return max(links, key=rank.__getitem__)
        if len(block := links[focus]) > 1:
            import networkx as nx

            block = next(each for each in nx.biconnected_components(nx.Graph(links)) if focus in each)
        return min(block - {focus}, key=lambda each: (from_constants[each], -len(links[each]), rank[each]))

    def _urgency(self, plan: Plan) -> tuple[bool, bool, float]:
        far = self._orientation.from_constants[plan.variable] if isinstance(plan, Eliminate) else -1
        return not as_filter(plan), isinstance(plan, Negate), far


def _groups(conjuncts: Sequence[_Conjunct], variables: set[Variable]) -> list[list[_Conjunct]]:
    """The conjuncts, grouped where they share any of `variables`."""
    links: dict[int | Variable, list[int | Variable]] = {each: [] for each in variables}
    for place, conjunct in enumerate(conjuncts):
        links[place] = [*variables.intersection(conjunct.free)]
        for each in links[place]:
            links[each].append(place)
    groups, left = [], dict(enumerate(conjuncts))
    while left:
        joined = distances(links, [next(iter(left))])
        groups.append([left.pop(place) for place in sorted(each for each in joined if isinstance(each, int))])
    return groups
