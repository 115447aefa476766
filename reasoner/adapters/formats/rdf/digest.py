"""The digest in the names of blank nodes. Workspaces store those names, so it must never change."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time
from decimal import Decimal

from reasoner.adapters.formats.rdf.terms import XSD, Blank, Literal, Node, Statement
from reasoner.adapters.formats.xsd import INTEGERS

_SPELLINGS: Mapping[str, Callable[[str], object]] = {
    **{XSD + each: int for each in INTEGERS},
    f"{XSD}float": float,
    f"{XSD}double": float,
    f"{XSD}decimal": lambda text: format(Decimal(text), "f"),
    f"{XSD}boolean": lambda text: "true" if text.lower() in ("1", "true") else "false",
    f"{XSD}date": lambda text: date.fromisoformat(text[:10]),
    f"{XSD}time": time.fromisoformat,
    f"{XSD}dateTime": lambda text: datetime.fromisoformat(text).isoformat(),
}
"""A value counts as Python spells it, so `1e3` is `1000.0`."""


def digest_of(statements: Iterable[Statement], salt: str = "") -> str:
    digest = hashlib.sha256(salt.encode(errors="replace"))
    for statement in statements:
        digest.update(outline_of(statement).encode(errors="replace"))
    return digest.hexdigest()[:8]


def outline_of(statement: Statement) -> str:
    """A statement as text in which all blank nodes look alike."""
    return " ".join(map(spelled, statement))


def spelled(term: Node | Literal) -> str:
    if isinstance(term, Literal):
        try:
            return str(_SPELLINGS.get(term.datatype, str)(term.text))
        except (ValueError, ArithmeticError):
            return term.text
    return "_" if isinstance(term, Blank) else term
