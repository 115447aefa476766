"""The spellings of a number. Each function gives None for a text that it does not read."""

import math
import re
from collections.abc import Collection
from typing import TypeGuard

from reasoner.graph.properties.values import LARGEST_INTEGER

_EXACT = 2**53
"""Up to here a float holds every whole number."""
_GROUPING = "'\u2019\u00a0\u202f"
_UNITS = "$€£¥₹% \u00a0"
_PLAIN = re.compile(
    r"[+-]?(?:(0|[1-9]\d{0,18})|(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?)", re.I | re.A
)
_GROUPED = re.compile(
    rf"[+-]?[1-9]\d{{0,2}}(?:(?:[,{_GROUPING}]\d{{3}})+(?:\.\d+)?|(?: \d{{3}})+\.\d+)", re.A
)
_ADDRESS = re.compile(r"[12]?\d?\d(\.[012]\d\d){3}")
_BARE_EXPONENT = re.compile(r"\d+e\d+", re.I)
_UNGROUPED = str.maketrans("", "", f", {_GROUPING}")
_SWAPPED = str.maketrans(",.", ".,")


def with_point(text: str) -> int | float | None:
    """Such as -1234.5, 1,234.5 or 1e-05. A leading zero makes a code, and so do more than 64 bits."""
    if not (found := _PLAIN.fullmatch(text)):
        if text.startswith("\u2212"):
            return with_point(f"-{text[1:]}")
        return with_point(text.translate(_UNGROUPED)) if _GROUPED.fullmatch(text) else None
    if found[1]:
        return whole if -LARGEST_INTEGER - 1 <= (whole := int(text)) <= LARGEST_INTEGER else None
    return None if text.lstrip("+-").isdecimal() or math.isinf(number := float(text)) else number


def with_comma(text: str) -> int | float | None:
    """Such as -1234,5 or 1.234,5."""
    return None if _ADDRESS.fullmatch(text) else with_point(text.translate(_SWAPPED))


def has_unit(text: str) -> bool:
    """Whether a text is a number but for a sign of currency or of per cent."""
    bare = text.strip(_UNITS)
    return bare != text and (with_point(bare) is not None or with_comma(bare) is not None)


def is_whole(value: object) -> TypeGuard[float]:
    """Whether a value is a float that stands for exactly one integer."""
    return isinstance(value, float) and value.is_integer() and abs(value) < _EXACT


def code_among(texts: Collection[str], numbers: Collection[object]) -> str | None:
    """A text that reads as a number, but that its column shows to be none, or that would lose digits."""
    signed = [text for text in texts if text[0] == "+" and text[1:].isdecimal()]
    if phones := [text for text in signed if len(text) > 7 or len(signed) == len(texts)]:
        return phones[0]
    floats = [text for text, number in zip(texts, numbers, strict=True) if isinstance(number, float)]
    if not floats:
        return None
    if all(map(_BARE_EXPONENT.fullmatch, floats)):
        return floats[0]
    pairs = zip(texts, numbers, strict=True)
    return next((text for text, number in pairs if isinstance(number, int) and abs(number) > _EXACT), None)
