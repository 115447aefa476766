"""The parts into which a data set's facts are divided."""

from enum import IntEnum

from reasoner.errors import InputError


class Split(IntEnum):
    """A part of the facts: `TRAIN` to learn from, `VALID` to choose settings by, or `TEST` for benchmarks.

    Splits are ordered, so that "up to valid" is a comparison. Each prints as its name in lower case.
    """

    TRAIN = 0
    VALID = 1
    TEST = 2

    @classmethod
    def parse(cls, word: "str | Split") -> "Split":
        """Read a split's name in any letter case. `dev` and `validation` mean `valid`.

        Returns:
            The split of that name. A `Split` comes back as it is.

        Raises:
            InputError: If the word names no split.

        Example:
            >>> Split.parse("dev")
            <Split.VALID: 1>
        """
        name = str(cls(word) if isinstance(word, int) else word).strip().upper()
        try:
            return cls["VALID" if name in ("DEV", "VALIDATION") else name]
        except KeyError:
            raise InputError(f"{word!r} is not a split: use train, valid or test") from None

    def __str__(self) -> str:
        return self.name.lower()


VISIBLE = Split.VALID
"""Queries see the facts up to this split, and never the test split."""
