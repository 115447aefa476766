"""The identifiers behind another library's numbers, from a list or a dictionary of them."""

from collections import Counter
from collections.abc import Mapping, MappingView, Sequence, Set
from operator import index
from typing import Any

from reasoner.errors import InputError


def in_order(given: Any, what: str) -> list[str]:
    """Identifiers in the order of their numbers. `what` names the argument in messages."""
    if hasattr(given, "mapping") and _numberings(given.mapping):  # A dict's keys or values.
        given = given.mapping
    elif hasattr(given, "to_dict") and given.index.inferred_type == "string":  # A pandas series by name.
        given = given.to_dict() if _numberings(given.to_dict()) else given
    if isinstance(given, Mapping):
        given = _by_number(given, what)
    elif isinstance(given, str) or (isinstance(given, Set) and not isinstance(given, MappingView | Sequence)):
        raise InputError(
            f"a {type(given).__name__} does not tell how the {what} are numbered: "
            "give a list in the model's order, or a dict from identifier to number"
        )
    names = list(map(str, given.tolist() if hasattr(given, "tolist") else given))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{repeated[0]!r} has more than one number among the {what}")
    return names


def _by_number(given: Mapping[Any, Any], what: str) -> list[Any]:
    if not (numberings := _numberings(given)):
        raise InputError(f"a dict of {what} leads from identifiers to whole numbers, or back")
    wanted = range(len(given))
    whole = [[names[n] for n in wanted] for names in numberings if all(n in names for n in wanted)]
    if not whole:
        missing = next(n for n in wanted if n not in numberings[0])
        raise InputError(
            f"the {what} need the numbers 0 to {wanted[-1]} with no gap or repeat, but none has {missing}"
        )
    if list(map(str, whole[0])) != list(map(str, whole[-1])):
        raise InputError(
            f"both the keys and the values of the {what} could be the model's numbers: "
            "make the identifiers strings, and the numbers integers"
        )
    return whole[0]


def _numberings(given: Mapping[Any, Any]) -> list[dict[int, Any]]:
    """Identifiers by number, for each side that may hold the numbers. JSON makes text of integer keys."""
    sides = (given.values(), given.keys()), (given.keys(), given.values())
    found = []
    for number in (index, lambda each: int(str(each).removesuffix(".0"))):
        for numbers, names in sides:
            try:
                found.append(dict(zip(map(number, numbers), names, strict=True)))
            except (TypeError, ValueError):
                continue
        if found:
            break
    return found
