"""The fuzzy connectives. All are monotone, which is what lets bounds pass through them."""

from enum import StrEnum

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.graph import Floats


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

    def both(self, left: Floats, right: Floats) -> Floats:
        match self:
            case TNorm.PRODUCT:
                return left * right
            case TNorm.GODEL:
                return np.minimum(left, right)
            case TNorm.LUKASIEWICZ:
                return np.maximum(left + right - 1, 0)

    def either(self, left: Floats, right: Floats) -> Floats:
        match self:
            case TNorm.PRODUCT:
                return left + right * (1 - left)  # Unlike 1 − (1 − a)(1 − b), this keeps tiny values apart.
            case TNorm.GODEL:
                return np.maximum(left, right)
            case TNorm.LUKASIEWICZ:
                return np.minimum(left + right, 1)


def negation(truths: Floats, scale: float) -> Floats:
    return np.maximum(1 - scale * truths, 0)
