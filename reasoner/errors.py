"""The mistakes that a user can mend. Any other exception is a bug of ours."""

from os import PathLike


class ReasonerError(Exception):
    """The root of every error that `reasoner` raises on purpose."""


class InputError(ReasonerError):
    """An input or an option that cannot be used, such as a file or a row of one that cannot be read.

    Attributes:
        problem: What is wrong, without the place.
        path: The file, or None.
        line: The line of that file, counted from 1, or None.
    """

    def __init__(self, problem: str, path: str | PathLike[str] | None = None, line: int | None = None):
        self.problem, self.path, self.line = problem, path, line
        place = f"{path}, line {line}" if line else f"{path}"
        super().__init__(problem if path is None else f"{place}: {problem}")


class QueryError(ReasonerError):
    """A query that cannot be read, or that names something that the graph lacks.

    Given the query's text and an offset into it, the message shows the line with a caret.

    Attributes:
        problem: What is wrong, without the place.
        line: The line of the query, counted from 1, or None.
        column: The column in that line, counted from 1, or None.
    """

    _CONTEXT = 60

    def __init__(self, problem: str, text: str = "", offset: int | None = None):
        self.problem = problem
        self.line: int | None = None
        self.column: int | None = None
        if text and offset is not None:
            before = text[:offset].split("\n")
            self.line, self.column = len(before), len(before[-1]) + 1
            left = before[-1][-self._CONTEXT :].replace("\t", " ")
            right = text[offset:].split("\n")[0][: self._CONTEXT]
            caret = " " * len(left) + "^"
            problem = f"line {self.line}, column {self.column}: {problem}\n  {left}{right}\n  {caret}"
        super().__init__(problem)


class StoreError(ReasonerError):
    """A database that cannot be reached, or that refuses a request."""


class WorkspaceError(ReasonerError):
    """A workspace or an artifact that is missing, damaged, busy or from a newer release."""


class OutdatedError(WorkspaceError):
    """An artifact or a property was replaced between its listing and its reading."""
