"""AnyBURL's rules: body pairs, support and confidence, and then `h(X,Y) <= a(X,A), b(A,Y)`."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from reasoner.errors import InputError
from reasoner.rules import notation
from reasoner.rules.clause import LETTERS, Clause, Literal, checked
from reasoner.rules.io import bare
from reasoner.rules.io.names import SELF_LOOP, Names, listed, untyped
from reasoner.rules.rule import Rule

_log = logging.getLogger(__name__)

_VARIABLE = re.compile("[A-Z]")
_LOOP = re.compile(rf"\(\s*(?:[A-Z]\s*,\s*{SELF_LOOP}|{SELF_LOOP}\s*,\s*[A-Z])\s*\)")
_PUNCTUATION = re.compile(r'[(),"\[\]]')
# AnyBURL's reader parts atoms at spaces, and ends a relation at its first bracket. It takes one character for
# a variable, and so too a capital letter before an atom's first comma. Ours takes quotes for quoting.
_RELATION = re.compile(r'(?!".*"\Z)[^\s(]+')
_SECOND = re.compile(rf'(?!".*"\Z|{SELF_LOOP}\Z)\S{{2,}}')
_FIRST = re.compile(rf"(?![A-Z],){_SECOND.pattern}")


def parse(text: str, names: Names) -> Clause:
    """A reading with the graph's names comes first, then our own notation with its quotes, then any other."""
    if _LOOP.search(text) and SELF_LOOP not in names.entities:
        raise InputError(f"{SELF_LOOP} makes an atom a self-loop, and self-loops take no part in rules")
    found = bare.atoms(text, _VARIABLE, names) if names.relations else []
    if not found or not all(names.knows(readings[0]) for readings in found):
        with suppress(InputError):
            return notation.parse(text)
    return bare.clause_of(found or bare.atoms(text, _VARIABLE, names))


def lines(rules: Iterable[Rule]) -> Iterator[str]:
    """Names are bare wherever AnyBURL and we both read them back. A notice lists the others."""
    written, quoted = [], dict[str, None]()
    for rule in rules:
        clause = untyped(rule.clause)
        unfit = [name for literal in (clause.head, *clause.body) for name in _unfit(literal)]
        doubtful = [name for name in _names(clause) if _PUNCTUATION.search(name)]
        if doubtful and not _reads_back(clause, unfit):
            unfit += doubtful
        quoted |= dict.fromkeys(unfit)
        written.append(
            f"{rule.measures.body_pairs}\t{rule.support}\t{rule.confidence}\t{_text(clause, unfit)}"
        )
    if quoted:
        _log.warning(
            "AnyBURL's format cannot hold these names: %s. They are written in quotes, "
            "so reasoner reads their rules back, but AnyBURL will not apply them.",
            listed(list(quoted)),
        )
    return iter(written)


def _names(clause: Clause) -> list[str]:
    return [*(literal.predicate for literal in (clause.head, *clause.body)), *clause.constants]


def _unfit(literal: Literal) -> Iterator[str]:
    for name, fit in zip((literal.predicate, *literal.terms), (_RELATION, _FIRST, _SECOND), strict=True):
        if isinstance(name, str) and not fit.fullmatch(name):
            yield name


def _reads_back(clause: Clause, quoted: list[str]) -> bool:
    try:
        return parse(_text(clause, quoted), Names()) == checked(clause.head, clause.body)
    except InputError:
        return False


def _text(clause: Clause, quoted: list[str]) -> str:
    def atom(literal: Literal) -> str:
        relation, first, second = (
            LETTERS[each] if isinstance(each, int) else _quoted(each) if each in quoted else each
            for each in (literal.predicate, *literal.terms)
        )
        return f"{relation}({first},{second})"

    return f"{atom(clause.head)} <= {', '.join(map(atom, clause.body))}".rstrip()


def _quoted(name: str) -> str:
    """A JSON string that AnyBURL takes for one name which its graph lacks. A space would stop its reader."""
    return re.sub(r"[\s(]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(name, ensure_ascii=False))
