"""First-order logic queries over incomplete knowledge graphs, with proofs."""

from importlib import import_module
from typing import TYPE_CHECKING

from reasoner.errors import InputError, QueryError, ReasonerError, StoreError, WorkspaceError
from reasoner.progress import Progress

if TYPE_CHECKING:
    from reasoner.adapters.inputs import read_graph
    from reasoner.api import Reasoner
    from reasoner.graph import Graph, Split
    from reasoner.logic.results.answers import Answer, Answers
    from reasoner.logic.results.predictions import Prediction, Predictions
    from reasoner.logic.results.proofs import Proof
    from reasoner.logic.results.scores import ScoredFact, ScoredFacts
    from reasoner.rules import Rule, RuleSet, mine

# Imported on first use, so that `reasoner --help` does not wait for NumPy.
_MODULES = {
    "Answer": "reasoner.logic.results.answers",
    "Answers": "reasoner.logic.results.answers",
    "Graph": "reasoner.graph",
    "Prediction": "reasoner.logic.results.predictions",
    "Predictions": "reasoner.logic.results.predictions",
    "Proof": "reasoner.logic.results.proofs",
    "Reasoner": "reasoner.api",
    "Rule": "reasoner.rules",
    "RuleSet": "reasoner.rules",
    "ScoredFact": "reasoner.logic.results.scores",
    "ScoredFacts": "reasoner.logic.results.scores",
    "Split": "reasoner.graph",
    "mine": "reasoner.rules",
    "read_graph": "reasoner.adapters.inputs",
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
    "ScoredFact",
    "ScoredFacts",
    "Split",
    "StoreError",
    "WorkspaceError",
    "mine",
    "read_graph",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'reasoner' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
