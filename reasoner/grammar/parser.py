"""From the text of a query to its tree."""

import json
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from reasoner.errors import QueryError
from reasoner.grammar.formula import (
    And,
    Atom,
    Constant,
    Equal,
    Exists,
    Formula,
    HasType,
    Not,
    Or,
    Query,
    Term,
    Variable,
    children,
    free_variables,
    leaves,
)

MAX_LENGTH = 100_000
MAX_NESTING = 64
MAX_ATOMS = 1_000

_WORDING = {
    "VARIABLE": "a variable such as ?x",
    "WORD": "a name",
    "STRING": "a name",
    "LPAR": "'('",
    "RPAR": "')'",
    "COMMA": "','",
    "COLON": "':'",
    "DOT": "'.'",
    "EQUAL": "'='",
    "_UNEQUAL": "'!='",
    "_AND": "'and'",
    "_OR": "'or'",
    "_NOT": "'not'",
    "_EXISTS": "'exists'",
    "$END": "the end of the query",
}
_KEYWORDS = {"_AND", "_OR", "_NOT", "_EXISTS"}


def parse(text: str) -> Query:
    """Read a query. Its names are as typed until `resolve` has looked them up."""
    if len(text) > MAX_LENGTH:
        raise QueryError(f"the query is longer than the limit of {MAX_LENGTH:,} characters")
    try:
        answers, formula = _parser().parse(text).children
    except UnexpectedCharacters as error:
        problem = "this quote is never closed" if error.char == '"' else f"unexpected {error.char!r}"
        hint = "" if error.char == '"' else "; put a name with such characters in double quotes"
        raise QueryError(problem + hint, text, error.pos_in_stream) from None
    except UnexpectedToken as error:
        raise _unexpected(error, text) from None
    except _BadStringError as error:
        raise QueryError("this is not a valid JSON string", text, error.args[0]) from None
    assert isinstance(answers, tuple)
    assert isinstance(formula, Formula)
    check_size(formula)
    _check_answers(answers, formula, text)
    return Query(tuple(map(_variable, answers)), formula, text)


def ends_early(text: str) -> bool:
    """Whether the text is the beginning of a query, but not yet a whole one."""
    try:
        _parser().parse(text[:MAX_LENGTH])
    except UnexpectedToken as error:
        return bool(error.token.type == "$END")
    except (UnexpectedCharacters, _BadStringError):
        pass
    return False


def check_size(formula: Formula) -> None:
    """Refuse a formula that is past the limits within which it can be walked by recursion."""
    level = [formula]
    for _ in range(MAX_NESTING + 1):
        level = [child for each in level for child in children(each)]
    if level:
        raise QueryError(f"the query is nested deeper than the limit of {MAX_NESTING} levels")
    if sum(1 for _ in leaves(formula)) > MAX_ATOMS:
        raise QueryError(f"the query has more atoms than the limit of {MAX_ATOMS:,}")
    if len(free_variables(formula)) > MAX_NESTING:
        raise QueryError(f"the query has more variables than the limit of {MAX_NESTING}")


def _check_answers(answers: tuple[Token, ...], formula: Formula, text: str) -> None:
    free = free_variables(formula)
    for position, token in enumerate(answers):
        if token in answers[:position]:
            raise QueryError(f"the answer variable {token} is listed twice", text, token.start_pos)
        if _variable(token) not in free:
            problem = f"the answer variable {token} does not occur free in the formula"
            raise QueryError(problem, text, token.start_pos)


def _unexpected(error: UnexpectedToken, text: str) -> QueryError:
    token, accepted = error.token, error.accepts or error.expected
    wanted = list(dict.fromkeys(words for name, words in _WORDING.items() if name in accepted))
    listed = " or ".join(filter(None, [", ".join(wanted[:-1]), wanted[-1]]))
    if token.type == "$END":
        return QueryError(f"expected {listed}, but the query ends here", text, len(text.rstrip()))
    hint = ""
    if "COLON" in accepted:
        hint = "; a query starts with its answer variables and a colon, as in  ?x : knows(?x, Ada)"
    elif token.type in _KEYWORDS and token.isalpha() and "WORD" in accepted:
        hint = "; put a name that is also a keyword in double quotes"
    elif token.type == "WORD" and "RPAR" in accepted and "_AND" not in accepted:
        hint = "; put a name of several words in double quotes"
    return QueryError(f"expected {listed}, but found {token.value[:40]!r}{hint}", text, token.start_pos)


class _BadStringError(Exception):
    """Carries the offset of a quoted name that JSON cannot read."""


def _variable(token: Token) -> Variable:
    return Variable(token[1:])


def _name(token: Token) -> str:
    try:
        return str(json.loads(token) if token.type == "STRING" else token)
    except ValueError:
        raise _BadStringError(token.start_pos) from None


@v_args(inline=True)
class _ToFormula(Transformer[Token, Formula]):
    def answers(self, *tokens: Token) -> tuple[Token, ...]:
        return tokens

    def variable(self, token: Token) -> Variable:
        return _variable(token)

    def constant(self, token: Token) -> Constant:
        return Constant(_name(token), token.start_pos)

    def relation(self, name: Token, head: Term, tail: Term) -> Atom:
        return Atom(_name(name), head, tail, name.start_pos)

    def entity_type(self, name: Token, entity: Term) -> HasType:
        return HasType(_name(name), entity, name.start_pos)

    def equal(self, left: Term, right: Term) -> Equal:
        return Equal(left, right)

    def unequal(self, left: Term, right: Term) -> Equal:
        return Equal(left, right, negated=True)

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
            body = Exists(_variable(token), body)
        return body


@cache
def _parser() -> Lark:
    # The basic lexer keeps keywords whole everywhere; the contextual one reads `order` as `or der`.
    return Lark.open(
        "efol.lark", rel_to=__file__, start="query", parser="lalr", lexer="basic", transformer=_ToFormula()
    )
