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
from reasoner.workspace import rulesets
from reasoner.workspace.digests import digest
from reasoner.workspace.models import NO_MODEL, existing_model, model_names, model_path
from reasoner.workspace.options import Source
from reasoner.workspace.workspace import Workspace

if TYPE_CHECKING:
    from reasoner.gpu.normalisation import Normalisation
    from reasoner.gpu.scoring import Aligned, Scorer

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
    """The models and rule sets of a workspace, and the models that were plugged in."""

    def __init__(self, workspace: Workspace, device: str = "auto"):
        self._workspace, self.device = workspace, device
        self.plugged: dict[str, Scorer] = {}
        self._last: tuple[tuple[object, ...], OpenSource] | None = None

    def names(self) -> list[str]:
        """The default comes last."""
        return [
            NO_MODEL,
            *rulesets.rule_set_names(self._workspace),
            *model_names(self._workspace),
            *self.plugged,
        ]

    def open(self, source: Source, graph: Graph) -> OpenSource:
        """The last one opened is kept, with its cached rows, for as long as nothing changes."""
        names = self.names()
        name = names[-1] if source.use is None else source.use
        if name not in names:
            raise WorkspaceError(
                f"there is no model or rule set named {name!r}; there are: {', '.join(sorted(names))}"
            )
        files = sorted(
            path for kind in ("models", "rules") for path in (self._workspace.root / kind).glob("[!.]*")
        )
        state = (name, source, graph, digest(*files), self.plugged.get(name))
        if self._last is None or self._last[0] != state:
            self._last = None  # Lets go of the old model before the new one is read.
            self._last = state, self._open(name, source, graph, digest(*files, name, source, graph))
        return self._last[1]

    def retrained(
        self, source: Source, change: Mapping[str, float], graph: Graph, progress: OnProgress
    ) -> OpenSource:
        """A model trained again from another seed, or with another setting."""
        from reasoner.workspace.variants import variant

        path = existing_model(self._workspace, source.use)
        other = variant(self._workspace, path, change, self.device, progress)
        return replace(self._open_file(other, source, graph), name=path.stem)

    def _open_file(self, path: Path, source: Source, graph: Graph) -> OpenSource:
        from reasoner.gpu.devices import pick_device
        from reasoner.workspace.model_file import read_model

        model = read_model(path)
        held_out = f", less {len(model.held_out):,} held out" if len(model.held_out) else ""
        learned = f"the train split{held_out} ({model.facts:,} facts)"
        key = digest(path, replace(source, use=None), graph)
        return self._tensor(
            path.stem,
            model.scorer(pick_device(self.device)),
            model.normalisation,
            source,
            graph,
            learned,
            key,
        )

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

    def _open(self, name: str, source: Source, graph: Graph, key: str) -> OpenSource:
        if name in self.plugged:
            return self._tensor(
                name, self.plugged[name], None, source, graph, "facts of its maker's choosing", None
            )
        if name in model_names(self._workspace):
            return self._open_file(model_path(self._workspace, name), source, graph)
        if name == NO_MODEL:
            opened = OpenSource(name, FactAtoms(graph), "nothing", key)
        else:
            opened = OpenSource(
                name,
                rulesets.load_rule_atoms(self._workspace, name, graph),
                "the facts that it was mined on",
                key,
            )
        opened.atoms.negation_scale = source.negation_scale or opened.atoms.negation_scale
        return opened

    def _tensor(
        self,
        name: str,
        scorer: "Scorer",
        fitted: "Normalisation | None",
        source: Source,
        graph: Graph,
        learned: str,
        key: str | None,
    ) -> OpenSource:
        from reasoner.gpu.normalisation import PAPER, Normalisation, Softmax
        from reasoner.gpu.scoring import Aligned
        from reasoner.gpu.tensor import AtomicTensor
        from reasoner.workspace.tensors import BuiltTensor

        aligned = Aligned(scorer, graph)
        if any(unseen := aligned.unseen(graph)):
            _log.warning(
                "The model %r has not seen %d of the entities and %d of the relations, and predicts nothing "
                "for them. Train it again to cover them.",
                name,
                *unseen,
            )
        given = {
            field: value
            for field in ("epsilon", "negation_scale")
            if (value := getattr(source, field)) is not None
        }
        normalisation = replace(PAPER if source.normalise == "paper" else fitted or Normalisation(), **given)
        built = (
            BuiltTensor(self._tensor_folder(key)).rows if key and self._tensor_folder(key).is_dir() else None
        )
        return OpenSource(
            name,
            AtomicTensor(graph, Softmax(name, aligned, graph, normalisation), built=built),
            learned,
            key,
            aligned,
        )

    def _tensor_folder(self, key: str) -> Path:
        return self._workspace.root / "cache" / "tensors" / key


def atoms_for(workspace: Workspace, use: str | None, graph: Graph) -> Atoms:
    return Sources(workspace).open(Source(use), graph).atoms
