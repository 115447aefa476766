"""The values of one property as literals, and back."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, TypeVar

from reasoner.adapters.formats import xsd
from reasoner.adapters.formats.cells import dates
from reasoner.adapters.formats.rdf.terms import RDF, XSD, Literal
from reasoner.graph.properties import Kind, Scalar, Value, as_text, as_value
from reasoner.graph.properties.values import of_one_kind

Owner = TypeVar("Owner")

_JSON = f"{RDF}JSON"
_PARSED = {XSD + each: each for each in xsd.PARSERS}


def is_preferred(literal: Literal) -> bool:
    """Whether it is in English or in no language."""
    return (literal.language or "en").lower().startswith("en")


class LiteralReader(xsd.Literals):
    def __init__(self, source: str):
        super().__init__()
        self._source = source
        self.missing = 0
        """How many literals stood for no value, as NaN does."""

    def values(
        self, name: str, stated: Sequence[tuple[Owner, Literal]], is_exact: bool
    ) -> dict[Owner, Value]:
        """Several values of one owner are a list. Unless `is_exact`, strings that spell dates are dates."""
        read = [self._value(literal, name, is_exact) for _, literal in stated]
        places = (
            [] if is_exact else [at for at, (_, each) in enumerate(stated) if each.datatype not in _PARSED]
        )
        for place, value in zip(places, dates([read[at] for at in places], name, self._source), strict=True):
            read[place] = value
        found: dict[Owner, list[tuple[Literal, Value]]] = defaultdict(list)
        for (owner, literal), given in zip(stated, read, strict=True):
            if (value := as_value(given)) is None:
                self.missing += 1
            else:
                found[owner].append((literal, value))
        return {owner: _together(several) for owner, several in found.items()}

    def _value(self, literal: Literal, name: str, is_exact: bool) -> Any:
        if literal.datatype in _PARSED:
            return self.read(literal.text, _PARSED[literal.datatype], name)
        if is_exact and literal.datatype == _JSON:
            with suppress(ValueError, KeyError, RecursionError):
                if isinstance(elements := json.loads(literal.text), list):
                    return [self._element(each, name) for each in elements]
        return literal.text

    def _element(self, given: object, name: str) -> object:
        return self.read(str(given["@value"]), "dateTime", name) if isinstance(given, dict) else given


def _together(several: Sequence[tuple[Literal, Value]]) -> Value:
    """The distinct values in ascending order. Texts go by their language first, with English in front."""
    if len(several) == 1:
        return several[0][1]
    scalars = [
        (each, one) for each, value in several for one in (value if isinstance(value, list) else [value])
    ]
    ranks = ((not is_preferred(each), (each.language or "").lower()) for each, _ in scalars)
    ordered = sorted(zip(ranks, of_one_kind(one for _, one in scalars), strict=True))
    distinct = list(dict.fromkeys(one for _, one in ordered))
    return distinct if len(distinct) > 1 else distinct[0]


def literals_of(values: Sequence[Value]) -> Iterator[list[Literal]]:
    """The literals of each value of one property.

    Statements have no order and no repeats. So unless that loses nothing, every list is one JSON literal.
    """
    lists: list[Any] = [each for each in values if isinstance(each, list)]
    are_sets = all(len(each) > 1 and each == sorted(set(each)) for each in lists)
    for value in values:
        if isinstance(value, list) and not are_sets:
            yield [Literal(json.dumps(value, ensure_ascii=False, default=_value_object), None, _JSON)]
        else:
            yield list(map(_literal, value if isinstance(value, list) else [value]))


def _literal(scalar: Scalar) -> Literal:
    return Literal(as_text(scalar), None, XSD + xsd.DATATYPES[Kind.of(scalar)])


def _value_object(time: date) -> dict[str, str]:
    """As JSON-LD writes a date."""
    text, _, datatype = _literal(time)
    return {"@value": text, "@type": datatype}
