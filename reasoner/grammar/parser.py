"""From the text of a query to its tree, or to a message about its mistake."""

from dataclasses import replace
from functools import cache, lru_cache

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from reasoner.errors import QueryError
from reasoner.grammar.formula import Query
from reasoner.grammar.mistakes import HOW_TO_START, MAX_LENGTH, MISSING_VALUES, MistakeError
from reasoner.grammar.transformer import ToQuery
from reasoner.runtime.builds import build_folder

_WORDING = {
    "VARIABLE": "a variable such as ?x",
    "WORD": "a name",
    "DECIMAL": "a number",
    "LPAR": "'('",
    "RPAR": "')'",
    "RSQB": "']'",
    "COMMA": "','",
    "COLON": "':'",
    "DOT": "'.'",
    "EQUAL": "a comparison such as '='",
    "_AND": "'and'",
    "_OR": "'or'",
    "_NOT": "'not'",
    "_EXISTS": "'exists'",
    "HAVING": "'having'",
    "_ORDER_BY": "'order by'",
    "$END": "the end of the query",
}
_KEYWORDS = {"_AND", "_OR", "_NOT", "_EXISTS"}
_HABITS = {
    "limit": "--top cuts the list",
    "group": "rows are grouped by the head's other items",
    "where": "join a comparison to the formula with 'and'",
    "is": MISSING_VALUES,
    "not": "'not' comes before the whole comparison",
}
"""What to do in place of some words of Cypher and SQL."""
_QUOTE_IT = "; put a name with such characters in double quotes"


@lru_cache(32)
def parse(text: str) -> Query:
    """Read a query. Its names are as typed until `resolve` has looked them up."""
    if len(text) > MAX_LENGTH:
        raise QueryError(f"the query is longer than the limit of {MAX_LENGTH:,} characters")
    if ":" not in text:
        raise QueryError(f"there is no colon; {HOW_TO_START}", text, len(text) - len(text.lstrip()))
    try:
        query = _parser().parse(text)
    except UnexpectedCharacters as error:
        problem = "this quote is never closed" if error.char == '"' else f"unexpected {error.char!r}"
        hint = {'"': "", "'": "; text goes in double quotes"}.get(error.char, _QUOTE_IT)
        raise QueryError(problem + hint, text, error.pos_in_stream) from None
    except UnexpectedToken as error:
        raise _unexpected(error, text) from None
    except MistakeError as error:
        raise QueryError(error.problem, text, error.offset) from None
    assert isinstance(query, Query)
    return replace(query, text=text)


def ends_early(text: str) -> bool:
    """Whether the text is the beginning of a query, but not yet a whole one."""
    try:
        _parser().parse(text[:MAX_LENGTH])
    except UnexpectedToken as error:
        return bool(error.token.type == "$END") and (":" in text or text.lstrip()[:1] in ("", "?"))
    except (UnexpectedCharacters, QueryError):
        pass
    return False


def _unexpected(error: UnexpectedToken, text: str) -> QueryError:
    token, accepted = error.token, error.accepts or error.expected
    wanted = [words for name, words in _WORDING.items() if name in accepted]
    if "WORD" in accepted and "HAVING" in accepted:  # There it is only a name.
        wanted.remove(_WORDING["HAVING"])
    listed = " or ".join(filter(None, [", ".join(wanted[:-1]), wanted[-1]]))
    hint = ""
    if token.lower() in _HABITS and not {"EQUAL", "_AND"}.isdisjoint(accepted):
        hint = f"; {_HABITS[token.lower()]}"
    elif "COLON" in accepted:
        hint = f"; {HOW_TO_START}"
    elif token.type in _KEYWORDS and token.isalpha() and "WORD" in accepted:
        hint = "; put a name that is also a keyword in double quotes"
    elif token.type == "STAR" and "VARIABLE" in accepted:
        hint = "; name what to count, as in count(?x)"
    elif token.type in ("MINUS", "PLUS", "SLASH", "DOT", "DECIMAL") and "_AND" not in accepted:
        hint = _QUOTE_IT
    elif token.isalnum() and "RPAR" in accepted and "_AND" not in accepted:
        hint = "; put a name of several words in double quotes"
    if token.type == "$END":
        return QueryError(f"expected {listed}, but the query ends here{hint}", text, len(text.rstrip()))
    return QueryError(f"expected {listed}, but found {token.value[:40]!r}{hint}", text, token.start_pos)


@cache
def _parser() -> Lark:
    # The basic lexer keeps keywords whole everywhere; the contextual one reads `order` as `or der`.
    options = {"start": "query", "parser": "lalr", "lexer": "basic", "transformer": ToQuery()}
    return Lark.open("efol.lark", rel_to=__file__, cache=str(build_folder() / "efol.tables"), **options)
