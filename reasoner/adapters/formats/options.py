"""What a user may say about how to read inputs."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypedDict

from reasoner.errors import InputError
from reasoner.graph import Split


class Frame(Protocol):
    """A pandas frame, which is named without the wait for pandas."""

    def itertuples(self) -> Iterable[tuple[Any, ...]]: ...


AnyPath = str | PathLike[str]
NodeTable = AnyPath | Frame

ROLES = ("head", "relation", "tail", "confidence", "split", "document")
"""What a column may be to a fact."""
_LAYOUT = ("separator", "header", "sheet")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`, as a user gives them to `read_graph`."""

    format: str | None
    split: str | Split | None
    labels: AnyPath | None
    types: AnyPath | None
    properties: NodeTable | Sequence[NodeTable]
    columns: str | Mapping[str, str | int] | None
    relation: str | None
    head_type: str | None
    tail_type: str | None
    node_type: str | Sequence[str] | None
    separator: str | None
    header: bool | None
    sheet: str | None
    match_labels: bool
    encoding: str
    split_list: AnyPath | None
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
    properties: tuple[tuple[object, str | None], ...] = ()
    """Paths of tables, or frames, with a row for each entity, each with the type whose keys it holds."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """For some of `ROLES`, a header word, a position from 1, or "" to say that no column has the role."""
    relation: str | None = None
    """The relation of every fact."""
    head_type: str | None = None
    """The type whose keys the head column holds."""
    tail_type: str | None = None
    """The type whose keys the tail column holds."""
    node_type: str | None = None
    """The type whose keys the tables of entities hold."""
    separator: str | None = None
    """The character between cells, if it is not to be found out."""
    header: bool | None = None
    """Whether tables have a header, if that is not to be found out."""
    sheet: str | None = None
    """The one sheet of a workbook to read."""
    match_labels: bool = False
    """Whether a name that is no identifier, but is one entity's label, means that entity."""
    encoding: str = "utf-8"
    """The encoding of tables."""
    split_list: Path | None = None
    """For DWIE, a table of documents and their splits."""
    fine_types: bool = False
    """For DWIE, whether an entity has its `type::` tags as types too."""

    @classmethod
    def of(cls, properties: Any = None, node_type: Any = None, **given: Any) -> "ReadOptions":
        """From options as a user gives them, where None leaves the default."""
        readers: Mapping[str, Any] = {
            **dict.fromkeys(("labels", "types", "split_list"), _path),
            **dict.fromkeys(("relation", "head_type", "tail_type"), _name),
            "split": Split.parse,
            "columns": _columns,
            "separator": _separator,
        }
        options = cls(
            **{
                name: readers[name](value) if name in readers else value
                for name, value in given.items()
                if value is not None
            }
        )
        if options.relation and options.columns.get("relation"):
            raise InputError("--relation and --columns both give the relation; leave one out")
        tables, types = list(map(_table, _several(properties))), list(map(_name, _several(node_type)))
        if len(types) > 1 and len(types) != len(tables):
            raise InputError("give --node-type once, or once for each --properties")
        shared = types[0] if len(types) == 1 else None
        paired = tuple(zip(tables, types if len(types) > 1 else repeat(shared), strict=False))
        return replace(options, properties=paired, node_type=shared)

    def for_other_tables(self, spent: Collection[str] = _LAYOUT) -> "ReadOptions":
        """For tables that come with the inputs, such as their labels, and need not be laid out like them."""
        defaults: dict[str, Any] = {name: None for name in _LAYOUT if name in spent}
        return replace(self, **defaults)


def _path(given: AnyPath) -> Path:
    return Path(given).expanduser()


def _table(given: object) -> object:
    return _path(given) if isinstance(given, str | PathLike) else given


def _several(given: Any) -> Sequence[Any]:
    is_one = isinstance(given, str | PathLike | Mapping) or hasattr(given, "iloc")  # As pandas' objects have.
    return [given] if is_one else given or ()


def _name(given: str) -> str:
    if not given.strip():
        raise InputError("a relation or a type needs a name that is not empty")
    return given


def _columns(given: str | Mapping[str, str | int]) -> dict[str, str]:
    if isinstance(given, str):  # A header word may hold a comma.
        pairs = [each.partition("=")[::2] for each in re.split(r",(?=\s*\w+\s*=)", given)]
    else:
        pairs = [(role, str(column)) for role, column in given.items()]
    columns = {role.strip().lower(): column.strip() for role, column in pairs}
    if unknown := [role for role in columns if role not in ROLES]:
        example = "write it as head=COLUMN,relation=COLUMN,tail=COLUMN"
        raise InputError(f"--columns has {unknown[0]!r}, which is none of {', '.join(ROLES)}; {example}")
    if "" in (columns.get("head"), columns.get("tail")):
        raise InputError("--columns needs a column after head= and after tail=")
    if len(columns) < len(pairs):
        raise InputError("--columns gives one role twice")
    return columns


def _separator(given: str) -> str:
    separator = _SEPARATORS.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{given!r} is not a separator: give one character, tab or space")
    return separator
