"""What every reader is given, and what it fills in."""

from collections import Counter
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from reasoner.errors import InputError
from reasoner.graph import GraphBuilder, Split


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`, as a user gives them to `read_graph`."""

    format: str | None
    split: str | Split | None
    labels: str | PathLike[str] | None
    types: str | PathLike[str] | None
    encoding: str
    split_list: str | PathLike[str] | None
    fine_types: bool


@dataclass(frozen=True)
class ReadOptions:
    """How to read inputs. The defaults suit most."""

    format: str | None = None
    """A key of `FORMATS`, for a path whose name does not tell."""
    split: Split | None = None
    """The split of facts that name none of their own; train if None."""
    labels: Path | None = None
    """A table of identifiers and their labels."""
    types: Path | None = None
    """A table of entities and their types."""
    encoding: str = "utf-8"
    """The encoding of tables."""
    split_list: Path | None = None
    """For DWIE, a table of documents and their splits."""
    fine_types: bool = False
    """For DWIE, whether an entity has its `type::` tags as types too."""

    @classmethod
    def of(cls, split: str | Split | None = None, **options: Any) -> "ReadOptions":
        """From options as a user gives them: a split by its name, and paths of any kind."""
        tables = ("labels", "types", "split_list")
        options |= {
            name: Path(options[name]).expanduser() for name in tables if options.get(name) is not None
        }
        return cls(split=None if split is None else Split.parse(split), **options)


@dataclass
class Reading:
    """Several inputs on their way into one graph."""

    options: ReadOptions
    builder: GraphBuilder = field(default_factory=GraphBuilder)
    labels: dict[str, str] = field(default_factory=dict)
    """Labels from inputs that do not say whether they name an entity or a relation."""
    spare_labels: dict[str, str] = field(default_factory=dict)
    """Labels for whatever has no other, here or in the store."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many of each kind of thing were left out, by a plural such as "repeated facts"."""

    @property
    def split(self) -> Split:
        return self.options.split or Split.TRAIN

    def refuse_split(self, path: Path) -> None:
        """Stop if a split was asked for, which an input that has its own would otherwise ignore."""
        if self.options.split is not None:
            raise InputError("this data set names its own splits, so --split does not apply", path)


def confidence_of(value: object) -> float:
    """A fact's confidence, from a number or from text with a decimal point, a decimal comma or a %."""
    text = str(value).replace(",", ".")
    try:
        confidence = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        confidence = -1
    if not 0 <= confidence <= 1:
        raise InputError(f"the confidence {str(value)!r} is not a number from 0 to 1")
    return confidence
