"""From each rule of `efol.lark` to its node of the tree.

A name stays a token until its place is known, since `2000` is an entity in `?x = 2000` and a number in
`?x.year = 2000`.
"""

import json
import math
import re
from dataclasses import replace

from lark import Token, Transformer, v_args

from reasoner.grammar.expression import (
    Aggregate,
    Arithmetic,
    Constant,
    EntityProperty,
    Expression,
    FactProperty,
    Function,
    Literal,
    Term,
    Variable,
    parts,
    variables_in,
)
from reasoner.grammar.formula import (
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Formula,
    HasType,
    Item,
    Not,
    Or,
    Query,
    Repeat,
    SortKey,
)
from reasoner.grammar.mistakes import MAX_STEPS, MistakeError, bounded, check_size
from reasoner.grammar.printing import heading
from reasoner.grammar.selecting import Placed, select
from reasoner.graph.properties.values import LARGEST_INTEGER

_Operand = Token | Expression
_Sides = tuple[_Operand, Token, _Operand]

_NUMBER = re.compile(r"[0-9]+(e[0-9]+)?", re.IGNORECASE)
_STEPS = re.compile(r"\{\s*(?=[0-9,])([0-9]*)\s*(,?)\s*([0-9]*)\s*\}")
_SYNONYMS = {"≠": "!=", "<>": "!=", "≤": "<=", "≥": ">="}


@v_args(inline=True)
class ToQuery(Transformer[Token, Query]):
    def query(
        self,
        head: tuple[Placed[Item], ...],
        formula: Formula,
        having: Formula | None,
        order: tuple[Placed[SortKey], ...],
    ) -> Query:
        for each in filter(None, (formula, having)):
            check_size(each)
        return select(head, formula, having, order)

    def head(self, *parts: object) -> tuple[object, ...]:
        return parts

    order = head

    def item(self, operand: _Operand, _: Token | None = None, alias: Token | None = None) -> Placed[Item]:
        expression = _value(operand)
        if alias and isinstance(expression, Variable):
            raise MistakeError("only a value takes 'as'; give the variable itself that name", alias.start_pos)
        if alias and _name(alias).startswith("?"):
            raise MistakeError("the name after 'as' takes no question mark", alias.start_pos)
        return Placed(Item(expression, _name(alias) if alias else heading(expression)), _offset(operand))

    def having(self, _: Token | None = None, condition: Formula | None = None) -> Formula | None:
        return condition

    def sort_key(self, operand: _Operand, direction: Token | None = None) -> Placed[SortKey]:
        is_descending = direction is not None and direction.type == "DESC"
        return Placed(SortKey(_value(operand), is_descending), _offset(operand))

    def relation(self, name: Token, head: Token, tail: Token) -> Atom:
        return Atom(_name(name), _term(head), _term(tail), name.start_pos)

    def closure(self, name: Token, steps: Token, head: Token, tail: Token) -> Atom:
        return replace(self.relation(name, head, tail), repeat=_repeat(steps))

    def entity_type(self, name: Token, entity: Token) -> HasType:
        return HasType(_name(name), _term(entity), name.start_pos)

    def comparator(self, token: Token) -> Token:
        return token.update(value=_SYNONYMS.get(token, " ".join(token.split())))

    def comparison(self, left: _Operand, operator: Token, right: _Operand) -> _Sides:
        return left, operator, right

    def group_test(self, sides: _Sides) -> Compare:
        left, operator, right = sides
        return Compare(operator.lower(), _value(left), _value(right), operator.start_pos)

    def test(self, sides: _Sides) -> Compare | Equal:
        left, operator, right = sides
        if operator in ("=", "!=") and isinstance(left, Token) and isinstance(right, Token):
            return Equal(_term(left), _term(right), negated=operator == "!=")
        test = self.group_test(sides)
        if not any(isinstance(part, EntityProperty | FactProperty) for part in parts(test.left, test.right)):
            hint = "; entities take only = and !=" if variables_in(test.left, test.right) else ""
            raise MistakeError(
                f"a comparison needs a property, such as ?x.age, on one side{hint}", test.offset
            )
        return test

    def negation(self, operand: Formula) -> Not:
        return Not(operand)

    def conjunction(self, *operands: Formula) -> And:
        return And(operands)

    def disjunction(self, *operands: Formula) -> Or:
        return Or(operands)

    open_conjunction, open_disjunction = conjunction, disjunction

    def exists(self, *parts: Token | Formula) -> Formula:
        *tokens, body = parts
        assert not isinstance(body, Token)
        for token in reversed(tokens):
            assert isinstance(token, Token)
            body = Exists(Variable(token[1:]), body)
        return body

    def list(self, *operands: _Operand) -> Literal:
        scalars = []
        for operand in operands:
            if not isinstance(element := _value(operand), Literal):
                raise MistakeError("a list holds only numbers, quoted text, true and false", _offset(operand))
            scalars.append(element.scalars[0])
        return Literal(tuple(scalars))

    def arithmetic(self, left: _Operand, operator: Token, right: _Operand) -> Expression:
        return bounded(Arithmetic(str(operator), _value(left), _value(right), operator.start_pos))

    def negative(self, sign: Token, operand: _Operand) -> Expression:
        match _value(operand):
            case Literal(int() | float() as number) as positive if not isinstance(number, bool):
                return replace(positive, value=-number)
            case other:
                return bounded(Arithmetic("*", Literal(-1), other, sign.start_pos))

    def aggregate(self, name: Token, argument: _Operand) -> Expression:
        if (word := _name(name).lower()) not in tuple(Function):
            hint = f"use {', '.join(Function)}, or put it after the colon"
            raise MistakeError(f"{_name(name)} is not an aggregate: {hint}", name.start_pos)
        return bounded(Aggregate(Function(word), _value(argument), name.start_pos))

    def entity_property(self, entity: Token, name: Token) -> EntityProperty:
        return EntityProperty(_term(entity), _name(name), name.start_pos)

    def fact_property(self, relation: Token, head: Token, tail: Token, name: Token) -> FactProperty:
        return FactProperty(_name(relation), _term(head), _term(tail), _name(name), relation.start_pos)


def _name(token: Token) -> str:
    if token.type == "DECIMAL":
        raise MistakeError("put a name with such characters in double quotes", token.start_pos)
    try:
        return str(json.loads(token) if token.type == "STRING" else token)
    except ValueError:
        raise MistakeError("this is not a valid JSON string", token.start_pos) from None


def _repeat(token: Token) -> Repeat:
    if token in ("*", "+"):
        return Repeat(int(token == "+"))
    if not (found := _STEPS.fullmatch(token)) or (found[3] and not found[2]):
        raise MistakeError("write the number of steps as {2,4}, {2,} or {3}", token.start_pos)
    least, most = found[1] or "0", found[3] if found[2] else found[1]
    if max(float(least), float(most or 0)) > MAX_STEPS:
        raise MistakeError(
            f"the limit is {MAX_STEPS:,} counted steps; + and * take any number", token.start_pos
        )
    repeat = Repeat(int(float(least)), int(float(most)) if most else None)
    if repeat.most is not None and repeat.most < repeat.least:
        raise MistakeError("the smaller number of steps comes first", token.start_pos)
    return repeat


def _term(token: Token) -> Term:
    return Variable(token[1:]) if token.type == "VARIABLE" else Constant(_name(token), token.start_pos)


def _value(operand: _Operand) -> Expression:
    if not isinstance(operand, Token):
        return operand
    if operand.type == "STRING":
        return Literal(_name(operand), operand.start_pos)
    if operand.lower() in ("true", "false"):
        return Literal(operand.lower() == "true", operand.start_pos)
    if operand.type != "DECIMAL" and not _NUMBER.fullmatch(operand):
        return _term(operand)
    if math.isinf(number := float(operand)):
        raise MistakeError("this number is too large", operand.start_pos)
    digits = operand.lstrip("0") or "0"
    is_whole = operand.isdigit() and int(digits) <= LARGEST_INTEGER
    return Literal(int(digits) if is_whole else number, operand.start_pos)


def _offset(operand: _Operand) -> int | None:
    return operand.start_pos if isinstance(operand, Token) else getattr(operand, "offset", None)
