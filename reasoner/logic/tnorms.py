"""The fuzzy connectives. All are monotone, which is what lets bounds pass through them."""

from enum import StrEnum
from typing import TYPE_CHECKING, TypeVar, assert_never

from reasoner.errors import ReasonerError
from reasoner.graph import Floats

if TYPE_CHECKING:
    from torch import Tensor

_Truths = TypeVar("_Truths", Floats, "Tensor")


class TNorm(StrEnum):
    PRODUCT = "product"
    GODEL = "godel"
    LUKASIEWICZ = "lukasiewicz"

    @classmethod
    def parse(cls, name: str) -> "TNorm":
        try:
            return cls(name.lower().replace("ö", "o").replace("ł", "l"))
        except ValueError:
            raise ReasonerError(f"{name!r} is not a t-norm: use product, godel or lukasiewicz") from None

    def both(self, left: _Truths, right: _Truths) -> _Truths:
        match self:
            case TNorm.PRODUCT:
                return left * right
            case TNorm.GODEL:
                return left.clip(max=right)
            case TNorm.LUKASIEWICZ:
                return (left + right - 1).clip(min=0)
            case _:
                assert_never(self)

    def either(self, left: _Truths, right: _Truths) -> _Truths:
        match self:
            case TNorm.PRODUCT:
                return left + right * (1 - left)  # Unlike 1 − (1 − a)(1 − b), this keeps tiny values apart.
            case TNorm.GODEL:
                return left.clip(min=right)
            case TNorm.LUKASIEWICZ:
                return (left + right).clip(max=1)
            case _:
                assert_never(self)


def negation(truths: _Truths, scale: float) -> _Truths:
    return (1 - scale * truths).clip(min=0)
