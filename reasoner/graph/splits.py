"""The parts into which a data set's facts are divided."""

from enum import IntEnum

from reasoner.errors import InputError


class Split(IntEnum):
    """Ordered, so that "up to valid" is a comparison."""

    TRAIN = 0
    VALID = 1
    TEST = 2

    @classmethod
    def parse(cls, word: "str | Split") -> "Split":
        """Read a split's name in any letter case; `dev` means `valid`."""
        name = str(cls(word) if isinstance(word, int) else word).strip().upper()
        try:
            return cls["VALID" if name in ("DEV", "VALIDATION") else name]
        except KeyError:
            raise InputError(f"{word!r} is not a split: use train, valid or test") from None

    def __str__(self) -> str:
        return self.name.lower()


VISIBLE = Split.VALID
"""Queries see the facts up to this split, and never the test split."""
