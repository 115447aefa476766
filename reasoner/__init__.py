"""First-order logic queries over incomplete knowledge graphs, with proofs."""

from importlib import import_module
from typing import TYPE_CHECKING

from reasoner.errors import InputError, QueryError, ReasonerError, StoreError, WorkspaceError
from reasoner.progress import Progress

if TYPE_CHECKING:
    from reasoner.adapters.formats import read_graph
    from reasoner.api import Reasoner
    from reasoner.graph import Graph
    from reasoner.logic.answers import Answer, Answers
    from reasoner.logic.predictions import Prediction, Predictions
    from reasoner.logic.proofs import Proof
    from reasoner.rules import Rule, RuleSet, mine

# Imported on first use, so that `reasoner --help` does not wait for NumPy.
_HOMES = {
    "Answer": "reasoner.logic.answers",
    "Answers": "reasoner.logic.answers",
    "Graph": "reasoner.graph",
    "Prediction": "reasoner.logic.predictions",
    "Predictions": "reasoner.logic.predictions",
    "Proof": "reasoner.logic.proofs",
    "Reasoner": "reasoner.api",
    "Rule": "reasoner.rules",
    "RuleSet": "reasoner.rules",
    "mine": "reasoner.rules",
    "read_graph": "reasoner.adapters.formats",
}

__all__ = [
    "Answer",
    "Answers",
    "Graph",
    "InputError",
    "Prediction",
    "Predictions",
    "Progress",
    "Proof",
    "QueryError",
    "Reasoner",
    "ReasonerError",
    "Rule",
    "RuleSet",
    "StoreError",
    "WorkspaceError",
    "mine",
    "read_graph",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'reasoner' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
