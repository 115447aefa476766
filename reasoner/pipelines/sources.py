"""From the name that a user gives to the `Atoms` that it stands for."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.errors import ReasonerError, WorkspaceError
from reasoner.graph import Graph
from reasoner.logic.atoms import Atoms
from reasoner.logic.facts import FactAtoms
from reasoner.progress import OnProgress
from reasoner.workspace.digests import digest
from reasoner.workspace.fusion_file import members_of, read_fusion
from reasoner.workspace.options import Source
from reasoner.workspace.rulesets import read_rule_set, rule_atoms
from reasoner.workspace.shelves import FUSIONS, MODELS, NO_MODEL, RULE_SETS, SHELVES, by_age
from reasoner.workspace.workspace import Workspace

if TYPE_CHECKING:
    from reasoner.gpu.tensor import AtomicTensor, Estimator
    from reasoner.models.normalisation import Normalisation
    from reasoner.models.scoring import Aligned, Scorer

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class OpenSource:
    """A source of truth values, ready for one graph."""

    name: str
    atoms: Atoms
    learned_from: str
    """Which facts it saw when it was made, in words."""
    key: str | None
    """A digest of all that its truth values depend on, if that can be told."""
    scorer: "Aligned | None" = None
    """The raw scores, if it is a model."""


class Sources:
    """The models, rule sets and fusions of a workspace, and the models that were plugged in."""

    def __init__(self, workspace: Workspace, device: str = "auto"):
        self._workspace, self.device = workspace, device
        self.plugged: dict[str, Scorer] = {}
        self._last: tuple[tuple[object, ...], OpenSource] | None = None

    def names(self, *, fusions: bool = True) -> list[str]:
        """The default comes last. A fusion whose members have changed is left out."""
        workspace = self._workspace
        fresh = [path for path in FUSIONS.files(workspace) if fusions and members_of(workspace, path)]
        learned = by_age(MODELS.files(workspace) + fresh)
        return [NO_MODEL, *RULE_SETS.names(workspace), *(path.stem for path in learned), *self.plugged]

    def open(self, source: Source, graph: Graph) -> OpenSource:
        """The last one opened is kept, with its cached rows, for as long as nothing changes."""
        files = [path for shelf in SHELVES for path in shelf.files(self._workspace)]
        state = source, graph, [(path, path.stat().st_mtime_ns) for path in files], dict(self.plugged)
        if self._last is None or self._last[0] != state:
            self._last = None  # Lets go of the old model before the new one is read.
            name = self.names(fusions=not source.softmax)[-1] if source.use is None else source.use
            opened = self._open(name, source, graph)
            opened.atoms.negation_scale = source.negation_scale or opened.atoms.negation_scale
            self._last = state, opened
        return self._last[1]

    def retrained(
        self, source: Source, change: Mapping[str, float], graph: Graph, progress: OnProgress
    ) -> OpenSource:
        """A model trained again from another seed, or with another setting."""
        from reasoner.pipelines.variants import variant

        path = MODELS.existing(self._workspace, source.use)
        other = variant(self._workspace, path, change, self.device, progress)
        return replace(self._model(other, source, graph), name=path.stem)

    def build_tensor(self, source: Source, graph: Graph, progress: OnProgress) -> Path:
        from reasoner.gpu.tensor import AtomicTensor
        from reasoner.workspace.tensors import BuiltTensor

        opened = self.open(source, graph)
        if not isinstance(opened.atoms, AtomicTensor) or opened.key is None:
            raise ReasonerError(f"{opened.name!r} is not a trained model, so it has no tensor to build")
        with self._workspace.lock("tensor"):
            BuiltTensor(self._tensor_folder(opened.key)).build(opened.atoms, progress)
        self._last = None
        return self._tensor_folder(opened.key)

    def _open(self, name: str, source: Source, graph: Graph) -> OpenSource:
        workspace = self._workspace
        if name in self.plugged:
            atoms, scorer = self._softmax(name, self.plugged[name], None, source, graph, None)
            return OpenSource(name, atoms, "facts of its maker's choosing", None, scorer)
        if name == NO_MODEL:
            return OpenSource(name, FactAtoms(graph), "nothing", digest(source, graph))
        if name in MODELS.names(workspace):
            return self._model(MODELS.existing(workspace, name), source, graph)
        if name in FUSIONS.names(workspace):
            return self._fusion(FUSIONS.existing(workspace, name), source, graph)
        if name in RULE_SETS.names(workspace):
            key = digest(RULE_SETS.existing(workspace, name), source, graph)
            rules = rule_atoms(name, read_rule_set(workspace, name), graph)
            return OpenSource(name, rules, "the facts that it was mined on", key)
        there = ", ".join(sorted(self.names()))
        raise WorkspaceError(f"there is no model or rule set named {name!r}; there are: {there}")

    def _model(self, path: Path, source: Source, graph: Graph) -> OpenSource:
        from reasoner.gpu.devices import pick_device
        from reasoner.workspace.model_file import read_model

        model, key = read_model(path), digest(path, replace(source, use=None), graph)
        scorer = model.scorer(pick_device(self.device))
        atoms, aligned = self._softmax(path.stem, scorer, model.normalisation, source, graph, key)
        return OpenSource(path.stem, atoms, model.learned_from, key, aligned)

    def _fusion(self, path: Path, source: Source, graph: Graph) -> OpenSource:
        from reasoner.fusion.fused import Fused
        from reasoner.gpu.devices import pick_device
        from reasoner.pipelines.members import Members

        if source.softmax:
            raise ReasonerError(f"{path.stem!r} is a fusion: --normalise paper and --epsilon need a model")
        if (files := members_of(self._workspace, path)) is None:
            raise WorkspaceError(f"a member of {path.stem!r} has changed: run `reasoner fuse` again")
        members, fusion = Members.named(self._workspace, [each.stem for each in files]), read_fusion(path)
        signals = members.signals(graph, pick_device(self.device))
        _notice_strangers(files[0].stem, signals.coverage, graph, by_rules=members.rules is not None)
        key = digest(path, replace(source, use=None), graph)
        joined = ", ".join(each.stem for each in files)
        learned = f"{members.first.learned_from}, and joins {joined} by {fusion.facts:,} validation facts"
        return OpenSource(path.stem, self._tensor(graph, Fused(fusion, signals), key), learned, key)

    def _softmax(
        self,
        name: str,
        scorer: "Scorer",
        fitted: "Normalisation | None",
        source: Source,
        graph: Graph,
        key: str | None,
    ) -> tuple["AtomicTensor", "Aligned"]:
        from reasoner.models.normalisation import PAPER, Normalisation, Softmax
        from reasoner.models.scoring import Aligned

        aligned = Aligned(scorer, graph)
        _notice_strangers(name, aligned, graph, by_rules=False)
        given = {"epsilon": source.epsilon, "negation_scale": source.negation_scale}
        normalisation = replace(
            PAPER if source.normalise == "paper" else fitted or Normalisation(),
            **{field: value for field, value in given.items() if value is not None},
        )
        return self._tensor(graph, Softmax(name, aligned, graph, normalisation), key), aligned

    def _tensor(self, graph: Graph, predictor: "Estimator", key: str | None) -> "AtomicTensor":
        from reasoner.gpu.tensor import AtomicTensor
        from reasoner.workspace.tensors import BuiltTensor

        if key and (folder := self._tensor_folder(key)).is_dir():
            return AtomicTensor(graph, predictor, built=BuiltTensor(folder).rows)
        return AtomicTensor(graph, predictor)

    def _tensor_folder(self, key: str) -> Path:
        return self._workspace.root / "cache" / "tensors" / key


def _notice_strangers(name: str, scorer: "Aligned", graph: Graph, *, by_rules: bool) -> None:
    if any(unseen := scorer.unseen(graph)):
        _log.warning(
            "The model %r has not seen %d of the entities and %d of the relations, %s for them. "
            "Train it again to cover them.",
            name,
            *unseen,
            "so only rules predict" if by_rules else "and predicts nothing",
        )
