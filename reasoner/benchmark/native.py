"""Answering benchmark queries with a model's own operators: the SpherE paper's rows without QTO."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby

from reasoner.errors import ReasonerError
from reasoner.evaluation.cycles import CYCLES
from reasoner.evaluation.ranks import Table
from reasoner.evaluation.shapes import example_of
from reasoner.grammar.formula import Query
from reasoner.graph import Graph
from reasoner.models.computation import Computation
from reasoner.models.scoring import Aligned
from reasoner.models.trained import SavedModel
from reasoner.workspace.artifacts import MODEL
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)


def native_shapes(snapshot: Snapshot, name: str, shapes: Sequence[str], *, named: bool) -> tuple[str, ...]:
    """The shapes that the model can express. One that it cannot is refused if the user `named` it."""
    artifacts, graph = snapshot.artifacts, snapshot.graph
    if name in artifacts.plugged or name not in artifacts.of(MODEL):
        raise ReasonerError(
            f"only a model that was trained here has operators of its own, and {name!r} is none"
        )
    if not isinstance(saved := artifacts.find(MODEL, name).contents, SavedModel):
        raise ReasonerError(f"{name!r} embeds no query, and so has no operators of its own")
    model, lacking = saved.embeddings, dict[str, list[str]]()
    for shape in shapes:
        if shape in CYCLES:
            lacking.setdefault("a query embedding needs a tree, not a cycle", []).append(shape)
        elif reason := model.lacks(Computation.of(example_of(shape, graph), graph)):
            lacking.setdefault(reason, []).append(shape)
    for reason, those in lacking.items():
        if named:
            raise ReasonerError(f"{name!r} cannot answer {', '.join(those)} natively: {reason}")
        _log.info("Leaving out %s: %s.", ", ".join(those), reason)
    return tuple(shape for shape in shapes if not any(shape in those for those in lacking.values()))


def native_scores(queries: Sequence[Query], scorer: Aligned, graph: Graph) -> Iterator[Table]:
    """Tables with a row for each query, in order."""
    computations = (Computation.of(query, graph) for query in queries)
    return (scorer.natively([*alike]) for _, alike in groupby(computations, lambda each: each.disjuncts))
