"""AnyBURL's and AMIE's rule files, with whatever stands around their tables."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.rules.io import amie, anyburl
from reasoner.rules.io.columns import Column, Row, header_of, measures_of, row_of
from reasoner.rules.io.names import Names
from reasoner.rules.measures import Measures
from reasoner.rules.rule import Rule

_log = logging.getLogger(__name__)

_WRITERS = {"anyburl": anyburl.lines, "amie": amie.lines}
_RULE = re.compile(r"\)\s*<=|(?<!\S)=>\s.*[?(]|\d\t.*(?:<=|=>)|(?:<=|=>).*\t\s*-?\d")
"""An arrow after an atom, before one or beside figures, and so not one in a title or a log."""
_ANYBURL_VARIABLE = re.compile(r"\(\s*[A-Z]\s*,|,\s*[A-Z]\s*\)")
_AMIE_VARIABLE = re.compile(r"(?<![^\s(,])\?\w")
_FIGURES = re.compile(r"\d[\t;]-?[\d.,]+[\t;]-?\d")
_COMMENT = re.compile(r"#(?!.*\s\?\w)")
"""Only AnyBURL has comments: a rule of AMIE's may begin with any name."""
_LONGEST_LINE = 10_000
_LEFT_OUT = "Left out %d of the rules. The first: %s"


def lines(rules: Iterable[Rule], format: str) -> Iterator[str]:
    if format not in _WRITERS:
        raise InputError(f"{format!r} is not a rule format: use anyburl or amie")
    return _WRITERS[format](rules)


def read_rules(content: bytes, path: Path, encoding: str, graph: Graph | None = None) -> list[Rule]:
    """Either format. A rule that cannot be used is left out, with one notice for each cause."""
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        problem = f"this is neither a saved rule set nor {encoding} text; name its encoding with --encoding"
        raise InputError(problem, path) from None
    names, rules, refused = Names(graph), [], defaultdict(list)
    for number, row, measures in _rows(text, path):
        try:
            rules.append(_rule(row, measures, names))
        except InputError as error:
            refused[error.problem].append(number)
    causes = [(len(numbers), InputError(problem, path, numbers[0])) for problem, numbers in refused.items()]
    if causes and not rules:
        raise causes[0][1]
    for count, first in causes:
        _log.warning(_LEFT_OUT, count, first)
    return rules


def _rows(text: str, path: Path) -> Iterator[tuple[int, Row, Measures]]:
    """Each rule's line number, cells and measures. A table with only a header has no rules."""
    header, is_table, ruleless = None, False, []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if "<=" not in line and "=>" not in line:
            header = header_of(line) or header
            if _FIGURES.search(line):
                ruleless.append(number)
        elif len(line) > _LONGEST_LINE:
            raise InputError(f"a rule's line has at most {_LONGEST_LINE:,} characters", path, number)
        elif _RULE.search(line) and not _COMMENT.match(line):
            try:
                row = row_of(line, header)
                measures = measures_of(row)
            except InputError as error:
                raise InputError(error.problem, path, number) from None
            is_table = True
            yield number, row, measures
    if not is_table and not header and text.strip():
        raise InputError("it holds no rules in AnyBURL's or AMIE's format", path)
    if ruleless:
        first = InputError("this row has figures, but no rule with <= or =>", path, ruleless[0])
        _log.warning(_LEFT_OUT, len(ruleless), first)


def _rule(row: Row, measures: Measures, names: Names) -> Rule:
    if not 0 <= measures.support <= measures.body_pairs:
        raise InputError("the rule has no confidence: its body size is missing, or is below its support")
    parse = amie.parse if _is_amies(row) else anyburl.parse
    return Rule(names.typed(parse(row[Column.RULE], names)), measures)


def _is_amies(row: Row) -> bool:
    """The variables tell. Where names look like the other miner's, it is AnyBURL that puts the rule last."""
    text = row[Column.RULE]
    if _ANYBURL_VARIABLE.search(text) and [*row][-1] is Column.RULE:
        return False
    return bool(_AMIE_VARIABLE.search(text))
