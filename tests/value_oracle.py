"""The meaning of comparisons and selections, in plain Python, one binding at a time."""

import operator
from datetime import UTC, date, datetime
from itertools import product

from reasoner.grammar.expression import (
    Aggregate,
    Arithmetic,
    Constant,
    EntityProperty,
    FactProperty,
    Literal,
    Variable,
    parts,
    variables_in,
)
from reasoner.grammar.formula import And, Compare, Not, Or

SIGNS = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"=": operator.eq, "in": operator.eq, "!=": operator.ne},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
TEXT = {"contains": str.__contains__, "starts with": str.startswith, "ends with": str.endswith}


def ordered(value):
    """A key whose first part is the value's family."""
    if isinstance(value, list):
        return 0, tuple(map(ordered, value))
    if isinstance(value, date):
        return 1, datetime.fromisoformat(value.isoformat()).replace(tzinfo=UTC)
    return {str: 2, bool: 3}.get(type(value), 4), value


def elements(value):
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def numbers(value):
    return [each for each in elements(value) if type(each) in (int, float)]


def compared(sign, left, right):
    if sign in TEXT:
        return type(left) is type(right) is str and TEXT[sign](left.lower(), right.lower())
    (family, left), (other, right) = ordered(left), ordered(right)
    return SIGNS[sign](left, right) if family == other else sign == "!="


class PlainValues:
    """`given` maps variables to entities, and may map aggregates to their values."""

    def __init__(self, graph):
        self.graph, self.entities, self.edges, facts = graph, graph.properties.records(), {}, graph.facts
        columns = facts.relation, facts.head, facts.tail, facts.split, facts.document
        true = {row[1:] for row in zip(facts.confidence, *columns, strict=True) if row[0] > 0}
        for relation, edges in graph.edges.items():
            for edge, record in sorted(edges.properties.records().items()):
                head, tail, *rest = edges.rows[edge]
                if (graph.relations.index(relation), head, tail, *rest) in true:
                    self.edges.setdefault((relation, head, tail), []).append(record)

    def holds(self, test, given):
        match test:
            case Compare(sign, left, right):
                return any(
                    compared(sign, *pair)
                    for chosen in self._choices(given, left, right)
                    for pair in product(elements(self._on(left, chosen)), elements(self._on(right, chosen)))
                )
            case Not(operand):
                return not self.holds(operand, given)
            case And(operands) | Or(operands):
                return (all if isinstance(test, And) else any)(self.holds(each, given) for each in operands)

    def value(self, expression, given):
        found = [self._on(expression, chosen) for chosen in self._choices(given, expression)]
        found = [each for each in found if each is not None]
        return found[0] if len(found) == 1 else [each for value in found for each in elements(value)] or None

    def rows(self, query, answers, scores=None):
        """The cells of each row in order, and the answers that each is made of. `scores` serve `expected`."""
        selection, groups = query.selection, {}

        def key(entities):
            given = dict(zip(query.variables, entities, strict=True))
            return tuple(missing_last(self.value(each, given)) for each in selection.keys)

        for entities in answers:
            groups.setdefault(key(entities), []).append(entities)
        rows = []
        for own, members in sorted(groups.items()) if selection.keys else [((), list(answers))]:
            bindings = [dict(zip(query.variables, each, strict=True)) for each in members]
            given = dict(bindings[0] if bindings else {})
            for each in selection.aggregates:
                given[each] = self._aggregate(each, bindings)
                if each.function == "expected" and scores:
                    best, place = {}, query.variables.index(each.argument)
                    for entities in filter(lambda entities: key(entities) == own, scores):
                        best[entities[place]] = max(best.get(entities[place], 0), scores[entities])
                    given[each] = sum(best.values())
            if selection.having is None or self.holds(selection.having, given):
                rows.append((given, members))
        for sort in reversed(selection.order):

            def cell(row, expression=sort.expression):
                value = self.value(expression, row[0])
                return self.graph.entities.name(value) if isinstance(expression, Variable) else value

            valued = [row for row in rows if cell(row) is not None]
            valued.sort(key=lambda row: ordered(cell(row)), reverse=sort.descending)
            rows = valued + [row for row in rows if cell(row) is None]
        return [([self.value(each.expression, given) for each in selection.items], of) for given, of in rows]

    def _aggregate(self, aggregate, bindings):
        own = variables_in(aggregate.argument)
        cases = [dict(zip(own, each, strict=True)) for each in {tuple(map(row.get, own)) for row in bindings}]
        values = [each for case in cases for each in elements(self.value(aggregate.argument, case))]
        match aggregate.function:
            case "count" | "expected":
                return len(values)
            case "sum":
                return sum(numbers(values))
            case "avg":
                return sum(numbers(values)) / len(numbers(values)) if numbers(values) else None
            case extreme:
                return {"min": min, "max": max}[extreme](values, key=ordered, default=None)

    def _choices(self, given, *expressions):
        """`given` with each choice of one edge for every fact that is read outside the aggregates."""
        inner = [part for each in parts(*expressions) if isinstance(each, Aggregate) for part in parts(each)]
        read = [part for part in parts(*expressions) if not any(part is each for each in inner)]
        facts = list(dict.fromkeys(part.fact for part in read if isinstance(part, FactProperty)))
        edges = [self.edges.get((name, *(self._on(end, given) for end in ends)), []) for name, *ends in facts]
        return (given | dict(zip(facts, chosen, strict=True)) for chosen in product(*edges))

    def _on(self, expression, given):
        match expression:
            case Variable() | Aggregate():
                return given[expression]
            case Constant(name):
                return self.graph.entities.index(name)
            case Literal(value):
                return value
            case EntityProperty(entity, name):
                return self.entities.get(self._on(entity, given), {}).get(name)
            case FactProperty(name=name):
                return given[expression.fact].get(name)
            case Arithmetic(sign, left, right):
                sides = [self._on(left, given), self._on(right, given)]
                results = [SIGNS[sign](a, b) for a, b in product(*map(numbers, sides)) if sign != "/" or b]
                is_list = any(isinstance(side, list) for side in sides)
                return (results if is_list else results[0]) if results else None


def missing_last(value):
    return (9,) if value is None else ordered(value)
