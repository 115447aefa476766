"""A compiled statement, and the script that runs it."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

from reasoner.graph.properties import Kind

_CONSTRUCTORS = {Kind.DATE: "date", Kind.TIME_STAMP: "localdatetime", Kind.ZONED: "datetime"}


@dataclass(frozen=True)
class Cypher:
    """A statement and its parameters. As a string, it is a script for cypher-shell."""

    text: str
    """The statement, which names each parameter as `$name`."""
    parameters: dict[str, Any]
    """The key of each entity that the query names, each literal, and in `hidden` the splits to leave out.

    Where a property names the relations, each atom's relation is here too.
    """

    def __str__(self) -> str:
        values = (f"{name}: {_literal(value)}" for name, value in self.parameters.items())
        return f":param {{{', '.join(values)}}}\n{self.text};"


def _literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, date):
        return f"{_CONSTRUCTORS[Kind.of(value)]}({_literal(value.isoformat())})"
    return json.dumps(value, ensure_ascii=False)
