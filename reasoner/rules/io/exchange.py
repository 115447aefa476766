"""AnyBURL's and AMIE's rule files. Neither has types, so `T(X)` and contexts become `rdf:type(X,T)`."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from reasoner.errors import InputError
from reasoner.rules import notation
from reasoner.rules.clause import Clause, Literal, Term, checked
from reasoner.rules.measures import Measures
from reasoner.rules.rule import Rule

_log = logging.getLogger(__name__)

_TYPE = "rdf:type"
_AMIE_HEADER = (
    "Rule\tHead Coverage\tStd Confidence\tPCA Confidence\tPositive Examples\t"
    "Body size\tPCA Body size\tFunctional variable"
)
_STRING = r'"(?:[^"\\]|\\.)*"'
_COUNT, _SHARE = r"\s*(-?\d{1,18})(?:\.0)?\s*", r"\s*(-?\d[\d.,]*(?:[eE][-+]?\d+)?|NaN)\s*"
_ANYBURL = re.compile(rf"{_COUNT}\t{_COUNT}\t{_SHARE}\t(.*)")
_AMIE = re.compile(rf"([^\t]*=>[^\t]*)\t{_SHARE}\t{_SHARE}\t{_SHARE}\t{_COUNT}\t{_COUNT}\t{_COUNT}(?:\t.*)?")
_LONGEST_LINE = 10_000


def lines(rules: Iterable[Rule], format: str) -> Iterator[str]:
    if format == "anyburl":
        return map(_anyburl_line, rules)
    if format == "amie":
        return iter([_AMIE_HEADER, *map(_amie_line, rules)])
    raise InputError(f"{format!r} is not a rule format: use anyburl or amie")


def read_rules(content: bytes, path: Path, encoding: str) -> list[Rule]:
    """Either format. Lines with no arrow, such as a header or AMIE's log, are passed over."""
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        problem = f"this is neither a saved rule set nor {encoding} text; name its encoding with --encoding"
        raise InputError(problem, path) from None
    rules, refused = [], []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if "<=" not in line and "=>" not in line:
            continue
        if len(line) > _LONGEST_LINE:
            raise InputError(f"a rule's line has at most {_LONGEST_LINE:,} characters", path, number)
        if not (match := _ANYBURL.fullmatch(line) or _AMIE.fullmatch(line)):
            columns = (
                "AnyBURL's (body pairs, support, confidence, rule) or AMIE's (the rule, then seven figures)"
            )
            raise InputError(f"expected tab-separated columns: {columns}", path, number)
        try:
            rules.append((_anyburl_rule if match.re is _ANYBURL else _amie_rule)(*match.groups()))
        except InputError as error:
            refused.append(InputError(error.problem, path, number))
    if not rules and text.strip() not in ("", _AMIE_HEADER):
        raise refused[0] if refused else InputError("it holds no rules in AnyBURL's or AMIE's format", path)
    if refused:
        _log.warning("Left out %d of the rules. The first: %s", len(refused), refused[0])
    return rules


def _anyburl_line(rule: Rule) -> str:
    text = notation.as_text(_untyped(rule.clause))
    return f"{rule.measures.body_pairs}\t{rule.support}\t{rule.confidence}\t{text}"


def _anyburl_rule(pairs: str, support: str, confidence: str, text: str) -> Rule:
    return Rule(_typed(notation.parse(text.strip())), _measures(int(support), int(pairs), 0, 0))


def _amie_line(rule: Rule) -> str:
    def word(term: Term) -> str:
        if isinstance(term, int):
            return f"?{chr(ord('a') + term)}"
        return term if re.fullmatch(r'(?!=>)[^\s?"]\S*', term) else json.dumps(term, ensure_ascii=False)

    head, body, _ = _untyped(rule.clause)
    *atoms, conclusion = (
        f"{word(each.terms[0])}  {word(each.predicate)}  {word(each.terms[1])}" for each in (*body, head)
    )
    shares = (rule.head_coverage, rule.confidence, rule.pca_confidence)
    functional = next(word(term) for term in head.terms if isinstance(term, int))
    return "\t".join(
        map(str, (f"{'  '.join(atoms)}   => {conclusion}", *shares, *rule.measures[:3], functional))
    )


def _amie_rule(
    text: str, coverage: str, confidence: str, pca: str, support: str, pairs: str, pca_pairs: str
) -> Rule:
    # Where two spaces part the words, one may stand inside a name.
    word = r"\S+(?: (?!=>)\S+)*" if "  " in text else r"\S+"
    words = re.findall(rf"{_STRING}|=>(?=\s)|{word}", text)
    if len(words) % 3 != 1 or words[-4:-3] != ["=>"]:
        raise InputError("expected atoms of three words, then => and one more")
    del words[-4]
    terms = [words.index(each) if each.startswith("?") else notation.unquoted(each) for each in words]
    *body, head = (Literal(str(terms[i + 1]), (terms[i], terms[i + 2])) for i in range(0, len(terms), 3))
    try:
        facts = round(int(support) / float(coverage.replace(",", ".")))
    except (ArithmeticError, ValueError):
        facts = 0
    # AMIE writes -1 for a body size that it did not compute.
    sizes = int(pairs) if int(pairs) >= 0 else int(pca_pairs)
    return Rule(
        _typed(checked(head, body)), _measures(int(support), sizes, max(int(pca_pairs), 0), max(facts, 0))
    )


def _measures(support: int, pairs: int, pca_pairs: int, facts: int) -> Measures:
    if not 0 <= support <= pairs:
        raise InputError(f"a support of {support} cannot come from {pairs} body pairs")
    return Measures(support, pairs, pca_pairs, facts, exact=False)


def _untyped(clause: Clause) -> Clause:
    body = (
        Literal(_TYPE, (*terms, name)) if len(terms) == 1 else Literal(name, terms)
        for name, terms in clause.atoms
    )
    return Clause(clause.head, tuple(body))


def _typed(clause: Clause) -> Clause:
    body = (
        Literal(terms[-1], terms[:1])
        if name == _TYPE and isinstance(terms[-1], str)
        else Literal(name, terms)
        for name, terms in clause.body
    )
    return clause._replace(body=tuple(body))
