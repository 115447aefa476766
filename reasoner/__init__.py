"""First-order logic queries over incomplete knowledge graphs, with proofs."""

from importlib import import_module
from typing import TYPE_CHECKING

from reasoner.errors import InputError, QueryError, ReasonerError, StoreError, WorkspaceError
from reasoner.progress import Progress

if TYPE_CHECKING:
    from reasoner.api import Reasoner
    from reasoner.graph import Graph

# Imported on first use, so that `reasoner --help` does not wait for NumPy.
_HOMES = {
    "Graph": "reasoner.graph",
    "Reasoner": "reasoner.api",
}

__all__ = [
    "Graph",
    "InputError",
    "Progress",
    "QueryError",
    "Reasoner",
    "ReasonerError",
    "StoreError",
    "WorkspaceError",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'reasoner' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
