"""From the answers of a formula to the rows of a selection: grouping, `having`, sorting and the columns."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from reasoner.adapters.neo4j.compiler.aggregates import Aggregation
from reasoner.adapters.neo4j.compiler.expressions import Expressions
from reasoner.adapters.neo4j.compiler.formulas import Formulas
from reasoner.adapters.neo4j.compiler.operands import Operand, Shape, comparable, flattened, or_null
from reasoner.adapters.neo4j.compiler.scope import Scope, block, identifier
from reasoner.adapters.neo4j.layout import ENTITY, escape
from reasoner.adapters.neo4j.properties.placement import edge_order
from reasoner.grammar.expression import (
    Aggregate,
    Constant,
    Expression,
    Term,
    Variable,
    constants_in,
    operands,
)
from reasoner.grammar.formula import Item, Selection, SortKey, facts_read
from reasoner.grammar.printing import unparse


def columns_of(selection: Selection) -> list[Item]:
    """What the statement returns: the head's items, and then any sort keys that are not among them."""
    shown = {item.expression for item in selection.items}
    hidden = (Item(each, unparse(each).replace("?", "")) for each in selection.columns if each not in shown)
    items = (*selection.items, *hidden)
    return [
        replace(each, name=unparse(each.expression)) if isinstance(each.expression, Variable) else each
        for each in items
    ]


def select(scope: Scope, selection: Selection, variables: Sequence[Variable]) -> list[str]:
    """The clauses that follow a search for the answer variables."""
    rows = _Rows(scope, selection, variables)
    rows.group()
    rows.derive()
    return [*rows.clauses, *rows.sorting(), rows.returning()]


class _Rows:
    def __init__(self, scope: Scope, selection: Selection, variables: Sequence[Variable]):
        self._scope, self._selection, self._variables = scope, selection, variables
        self.clauses = [f"WITH DISTINCT {scope.listed(variables)}"]
        self._cells: dict[Expression, Operand] = {}
        self._keys = [each for each in dict.fromkeys(selection.keys) if not isinstance(each, Variable)]
        self._derived = [each for each in selection.columns if each not in selection.keys]
        # A key's cell no longer tells which edge had which value, so facts are read again.
        self._given = {*selection.entities, *(key for key in self._keys if not facts_read(key))}
        sides = (side for test in selection.tests for side in (test.left, test.right))
        self._reread = [*dict.fromkeys(_terms_read([*self._derived, *sides], self._given))]

    def group(self) -> None:
        """Leave one row for each group, with its keys and aggregates."""
        scope, selection = self._scope, self._selection
        self.clauses += map(scope.locate, constants_in(*self._keys))
        keys, sampled = list(map(scope.name, selection.entities)), []
        for key in self._keys:
            operand, name = self._value(key, Expressions(scope)), scope.fresh("k")
            self._cells[key] = replace(operand, text=name)
            if (same := comparable(scope, operand)) is operand:
                keys.append(f"{operand.text} AS {name}")
            else:
                keys.append(f"{same.text} AS {scope.fresh('k')}")
                sampled.append(f"head(collect({operand.text})) AS {name}")
        # Outside its aggregates a row reads only what all its answers agree in, so one stands for them.
        names = (scope.name(term) for term in self._reread if isinstance(term, Variable))
        sampled += (f"head(collect({name})) AS {name}" for name in names)
        aggregation = Aggregation(scope, {*self._variables} - {*selection.entities})
        self._cells |= {each: aggregation.add(each) for each in selection.aggregates}
        totals = [*sampled, *aggregation.items]
        self.clauses.append(f"WITH {'' if totals else 'DISTINCT '}{', '.join(keys + totals)}")
        self.clauses += aggregation.subqueries

    def derive(self) -> None:
        """Keep the rows that pass `having`, and work out their other columns."""
        scope, having = self._scope, self._selection.having
        self.clauses += (scope.locate(term) for term in self._reread if isinstance(term, Constant))
        given = (*self._given.intersection(self._keys), *self._selection.aggregates)
        expressions = Expressions(scope, {each: self._cells[each] for each in given})
        if having:
            self.clauses.append(f"WITH * WHERE {Formulas(scope, expressions).condition(having)}")
        for column in self._derived:
            cell = self._value(column, expressions)
            if not cell.text.isidentifier():
                self.clauses.append(f"WITH *, {cell.text} AS {(name := scope.fresh('d'))}")
                cell = replace(cell, text=name)
            self._cells[column] = cell

    def sorting(self) -> Iterator[str]:
        if order := self._selection.order:
            yield f"WITH * ORDER BY {', '.join(map(self._sort_key, order))}"

    def returning(self) -> str:
        scope, columns = self._scope, dict[str, str]()
        for item in columns_of(self._selection):
            name = item.name.replace("\0", " ")
            while not name or name in columns:
                name += "_"
            if isinstance(item.expression, Variable):
                columns[name] = scope.name(item.expression) + ("" if scope.directory.nodes else ".id")
            else:
                columns[name] = self._cells[item.expression].text
        return f"RETURN {', '.join(f'{cell} AS {identifier(name)}' for name, cell in columns.items())}"

    def _value(self, expression: Expression, expressions: Expressions) -> Operand:
        """What a cell shows. Where several parallel edges give a value, that is a list of them all."""
        scope = self._scope
        matches, within = expressions.matching(expression)
        operand = or_null(scope, within.operand(expression))
        if not matches:
            return operand
        order = ", ".join(map(edge_order, within.edges.values()))
        each, values = scope.fresh("e"), scope.fresh("a")
        collecting = f"WITH {operand.text} AS {each} ORDER BY {order}", f"RETURN collect({each}) AS {values}"
        self.clauses.append(f"CALL {block(['WITH *', *matches, *collecting])}")
        several = flattened(scope, each, values, each) if operand.shape else values
        text = f"CASE WHEN size({values}) > 1 THEN {several} ELSE {values}[0] END"
        return replace(operand, text=text, shape=max(operand.shape, Shape.EITHER))

    def _sort_key(self, key: SortKey) -> str:
        if isinstance(key.expression, Variable):
            return _shown_name(self._scope, key.expression) + " DESC" * key.descending
        cell = self._cells[key.expression]
        value = comparable(self._scope, cell).text
        return f"{cell.text} IS NULL, {value} DESC" if key.descending else value  # Null is the greatest.


def _terms_read(expressions: Sequence[Expression], given: Collection[Expression]) -> Iterator[Term]:
    """The terms that some expressions need, besides their aggregates and what is given."""
    for expression in expressions:
        if expression in given or isinstance(expression, Aggregate):
            continue
        if isinstance(expression, Term):
            yield expression
        yield from _terms_read(operands(expression), given)


def _shown_name(scope: Scope, variable: Variable) -> str:
    """The expression of an entity's name, as far as its node's labels and properties tell it."""
    node, directory = scope.name(variable), scope.directory
    ours = f"coalesce({node}.name, {node}.id)"
    if not directory.nodes:
        return ours
    cases = [f"WHEN {node}:{ENTITY} THEN {ours}"] * (directory.all_ours is None)
    for labels, sources in directory.naming.items():
        for source in sources:
            values = [f"{node}.{escape(each)}" for each in source]
            tests = [*(f"{node}:{escape(each)}" for each in labels), *(f"{each} <> ''" for each in values)]
            name = " + ' ' + ".join(f"toStringOrNull({each})" for each in values)
            cases.append(f"WHEN {' AND '.join(tests)} THEN {name}")
    return f"CASE {' '.join(cases)} END" if cases else f"elementId({node})"
