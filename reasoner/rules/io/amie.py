"""AMIE's rules: `?b  father  ?a   => ?a  son  ?b`, and then figures."""

import json
import re
from collections.abc import Iterable, Iterator

from reasoner.errors import InputError
from reasoner.rules.clause import Clause, Term, checked
from reasoner.rules.io import bare
from reasoner.rules.io.names import Names, untyped
from reasoner.rules.rule import Rule

_HEADER = (
    "Rule\tHead Coverage\tStd Confidence\tPCA Confidence\tPositive Examples\t"
    "Body size\tPCA Body size\tFunctional variable"
)
_VARIABLE = re.compile(r"\?[a-z]\d*")
_STRING = r'"(?:[^"\\]|\\.)*"'
_WORD = re.compile(rf"{_STRING}(?!\S)|\S+")
_SPACED_WORD = re.compile(rf"{_STRING}(?=\s\s|\s=>|\s\?|\s*$)|=>(?=\s)|\S+(?: (?!=>)\S+)*")
"""Where two spaces part the words, one may stand inside a name."""


def parse(text: str, names: Names) -> Clause:
    words = (_SPACED_WORD if "  " in text else _WORD).findall(text)
    if len(words) % 3 == 1 and words[-4:-3] == ["=>"]:
        del words[-4]
        terms = [words.index(each) if each.startswith("?") else each for each in words]
        *body, head = (names.literal(words[i + 1], terms[i : i + 3 : 2]) for i in range(0, len(words), 3))
        return checked(head, body)
    if found := bare.atoms(_head_first(text), _VARIABLE, names):
        return bare.clause_of(found)
    raise InputError("expected atoms of three words, then => and one more")


def lines(rules: Iterable[Rule]) -> Iterator[str]:
    return iter([_HEADER, *map(_line, rules)])


def _head_first(text: str) -> str:
    """AMIE's Datalog output is `h(?a,?b) <= r(?a,?c), s(?c,?b)`, or `r(?a,?c) s(?c,?b)  => h(?a,?b)`."""
    body, arrow, head = text.partition(" => ")
    if not arrow:
        return text
    body = re.sub(r"\S+!=\S+", "", body).strip()  # Our terms always differ.
    return f"{head} <= " + re.sub(r"\) +(?=\S+\()", "), ", body)


def _line(rule: Rule) -> str:
    head, body, _ = untyped(rule.clause)
    *atoms, conclusion = (
        "  ".join(map(_word, (each.terms[0], each.predicate, each.terms[1]))) for each in (*body, head)
    )
    shares = (rule.head_coverage, rule.confidence, rule.pca_confidence)
    functional = next(_word(term) for term in head.terms if isinstance(term, int))
    return "\t".join(
        map(str, (f"{'  '.join(atoms)}   => {conclusion}", *shares, *rule.measures[:3], functional))
    )


def _word(term: Term) -> str:
    if isinstance(term, int):
        return f"?{chr(ord('a') + term)}"
    return term if re.fullmatch(r'(?!=>)[^\s?"]\S*', term) else json.dumps(term, ensure_ascii=False)
