"""What a user is told about how an input was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

_SHOWN = 12
_PROPERTIES_SHOWN = 40


@dataclass
class Account:
    """How one input was read. As text, it is the notice that follows a load."""

    source: str
    """The path, or the class of a Python object."""
    format: str
    """The format or the dialect, with the separator where there is one."""
    columns: dict[str, str] = field(default_factory=dict)
    """The column or attribute that had each role, such as `{"head": "from"}`."""
    left_out: list[str] = field(default_factory=list)
    """The columns or attributes that were not read."""
    facts: int = 0
    """How many facts it stated, repeats included."""
    first_fact: tuple[str, str, str] | None = None
    """The head, relation and tail of the first of them."""
    properties: dict[str, str] = field(default_factory=dict)
    """The type of each property that it gave to entities, such as `{"born": "integer"}`."""
    fact_properties: dict[str, str] = field(default_factory=dict)
    """The same for facts."""

    def __str__(self) -> str:
        parts = {
            "Columns": ", ".join(f"{role}={column}" for role, column in self.columns.items()),
            "Properties": _typed(self.properties),
            "Properties of facts": _typed(self.fact_properties),
            "Left out": _listed(self.left_out, _SHOWN),
            "First fact": "{1}({0}, {2})".format(*self.first_fact) if self.first_fact else "",
        }
        told = (f" {title}: {text}." for title, text in parts.items() if text)
        return f"Read {self.source} as {self.format}.{''.join(told)}"


def _typed(properties: Mapping[str, str]) -> str:
    return _listed([f"{name} ({held})" for name, held in properties.items()], _PROPERTIES_SHOWN)


def _listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
