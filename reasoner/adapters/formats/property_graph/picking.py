"""Sorting the attributes of nodes, or of edges, into those that have a role and the properties."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from reasoner.adapters.formats.account import Account
from reasoner.adapters.formats.property_graph.elements import KEY, Attributes, text_of
from reasoner.adapters.formats.property_graph.roles import Roles
from reasoner.adapters.formats.property_graph.values import as_left_out, embedding_size

Owner = TypeVar("Owner")
Typing = Callable[[Sequence[Any], str, str], Sequence[object]]
"""Gives the values of a property, from those of an attribute, its name and its source."""


class Picker(Generic[Owner]):
    """Picks each role's value out of attributes, and collects the others a column at a time."""

    def __init__(self, roles: Roles, declared: Mapping[str, str]):
        self._roles, self._declared = roles, declared
        self._candidates = {name for names in roles.values() for name in names}
        self._columns: dict[str, dict[Owner, object]] = defaultdict(dict)
        self.used: set[str] = set()

    def pick(self, attributes: Attributes, *owners: Owner) -> list[object]:
        """The value of each role. What is left is kept for the `owners`."""
        values, spent = [], {KEY}
        for role, names in self._roles.items():
            name = next((each for each in names if text_of(attributes.get(each))), None)
            values.append(None if name is None else attributes[name])
            if name is not None:
                self.used.add(name)
                # A name, a title or the number of a class is worth asking about, even where it is the label.
                if role != "label" or (name == "label" and isinstance(attributes[name], str)):
                    spent.add(name)
        for name, value in attributes.items():
            if name not in spent and value is not None and (name not in self._candidates or text_of(value)):
                for owner in owners:
                    self._columns[name][owner] = value
        return values

    def properties(self, typing: Typing, account: Account) -> Iterator[tuple[str, dict[Owner, object]]]:
        """Each property with its values. The account is told of the roles, and of what is left out."""
        for role, tried in self._roles.items():
            if used := [name for name in tried if name in self.used]:
                account.columns[role] = " or ".join(used)
        for attribute, column in self._columns.items():
            name, values, size = self._declared.get(attribute, attribute), list(column.values()), None
            if attribute not in self._declared:
                size = embedding_size(values)
                values = [] if size else list(typing(values, name, account.source))
            if any(each is not None for each in values):
                yield name, dict(zip(column, values, strict=True))
            elif attribute not in {*self.used, *account.left_out}:
                account.left_out.append(as_left_out(name, size) if size else name)
