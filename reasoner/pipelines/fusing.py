"""Fitting a fusion in a workspace, from choosing the facts to saving the result."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from reasoner.errors import ReasonerError
from reasoner.fusion.calibration import negation_scale
from reasoner.fusion.examples import ENOUGH, draw_examples
from reasoner.fusion.fitting import best_models, fit
from reasoner.fusion.fused import Fused, Fusion
from reasoner.gpu.tensor import AtomicTensor
from reasoner.graph import VISIBLE, Graph, Split
from reasoner.pipelines.members import Members
from reasoner.progress import OnProgress
from reasoner.workspace.fusion_file import write_fusion
from reasoner.workspace.shelves import FUSIONS
from reasoner.workspace.workspace import Workspace

_FEWEST = 20
_MISSING = 0.05  # The least share of a graph that is taken to be missing.


@dataclass(frozen=True)
class Fitted:
    """What a run of `fuse` came to."""

    name: str
    members: tuple[str, ...]
    facts: int
    """How many held-out facts it was fitted on."""
    seconds: float


def fuse(
    workspace: Workspace,
    name: str,
    use: Sequence[str],
    seconds: float,
    device: torch.device,
    progress: OnProgress,
) -> Fitted:
    """Join the members in `use`. With none, it takes the usual ones, less any model that does not help."""
    started, path = time.monotonic(), FUSIONS.place(workspace, name)
    members = Members.named(workspace, use) if use else Members.usual(workspace)
    whole = workspace.graph().up_to(VISIBLE).asserted()
    held_out = members.first.validation_facts(whole)
    if held_out.size < _FEWEST:
        raise ReasonerError(f"a fusion needs {_FEWEST} held-out facts, and there are {held_out.size}")
    seen, share = whole.without(held_out), _share(workspace.graph(), whole, held_out)

    signals = members.signals(seen, device)
    examples = draw_examples(signals, held_out.adjacency, started + 0.55 * seconds, progress)
    if examples.facts < min(held_out.size, ENOUGH):
        raise ReasonerError(
            f"time ran out after {examples.facts} held-out facts; `reasoner fuse` can take longer"
        )
    if not use:
        members = members.only(best_models(examples, signals, share, started + 0.7 * seconds))
        examples = examples.of(*signals.columns(members.models))
        signals = signals.only(members.models)
    network = fit(examples, signals, share, started + 0.82 * seconds, progress)
    fusion = Fusion(network, seen.relations.ids, held_out.size, share)
    atoms = AtomicTensor(seen, Fused(fusion, signals), 2**26)
    fusion = replace(fusion, negation_scale=negation_scale(atoms, whole, started + 0.97 * seconds))

    files = members.files(workspace)
    write_fusion(path, fusion, files)
    return Fitted(name, tuple(each.stem for each in files), held_out.size, time.monotonic() - started)


def _share(graph: Graph, whole: Graph, held_out: Graph) -> float:
    """The share of the missing facts that are held out. Of the test split, only the size is read."""
    tested = int(np.count_nonzero(graph.facts.split == Split.TEST))
    return held_out.size / max(held_out.size + tested, _MISSING * whole.size)
