"""Trained models."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from reasoner.workspace.artifacts.base import Artifact, Kind
from reasoner.workspace.artifacts.tensor_files import reading
from reasoner.workspace.digests import digest
from reasoner.workspace.predictors import Predictor, Setting
from reasoner.workspace.table_cache import Bytes, kept_table

if TYPE_CHECKING:
    from reasoner.evaluation.links import Dense
    from reasoner.fusion.members.base import FusionMember
    from reasoner.models.scoring import Aligned, Scorer
    from reasoner.models.trained import Model, SavedModel


class _Models(Kind["Model"]):
    noun, folder, suffix, command = "model", "models", ".safetensors", "train"

    def write(self, path: Path, model: "Model") -> None:
        from reasoner.workspace.artifacts.model_files import write_model

        write_model(path, model)

    def read(self, path: Path) -> "Model":
        from reasoner.workspace.artifacts.model_files import read_model

        with reading(path, self.command) as file:
            return read_model(file)

    def origin(self, path: Path) -> str | None:
        with reading(path, self.command) as file:
            return file.record.get("origin")

    def predictor(self, artifact: Artifact["Model"], setting: Setting, _: object) -> Predictor:
        model = artifact.contents
        scorer, key = _scorer(artifact, setting), setting.key(artifact.digest)
        return setting.alone(
            artifact.name, scorer, model.learned_from, key, model.normalisation, model.scaling
        )

    def scores(self, artifact: Artifact["Model"], setting: Setting) -> "Dense":
        return aligned(artifact, setting).dense

    def member(self, artifact: Artifact["Model"], setting: Setting) -> "FusionMember":
        from reasoner.fusion.members.embedding import EmbeddingMember
        from reasoner.fusion.members.network import NetworkMember
        from reasoner.models.ultra.scorer import NetworkScorer

        if isinstance(scorer := _scorer(artifact, setting), NetworkScorer):
            return NetworkMember(artifact.name, scorer)
        return EmbeddingMember(artifact.name, aligned(artifact, setting))


def resumable(model: Artifact["Model"]) -> "SavedModel":
    """A copy with its lessons and the state that Ctrl-C left, which are large, and of no use to a query."""
    from reasoner.models.lessons import Lessons

    with reading(model.path, MODEL.command) as file:
        lessons = file.tensors("lessons/")
        paused = file.tensors("paused/")
        saved = cast("SavedModel", model.read())
        return replace(saved, paused=paused, lessons=Lessons(**lessons) if lessons else None)


def aligned(model: Artifact["Model"], setting: Setting) -> "Aligned":
    from reasoner.models.scoring import Aligned

    return Aligned(_scorer(model, setting), setting.graph)


def _scorer(model: Artifact["Model"], setting: Setting) -> "Scorer":
    from reasoner.gpu.devices import for_scoring, pick_device
    from reasoner.models.tables import layout_of

    def keeping(size: int, make: Callable[[], Bytes]) -> Bytes:
        layout = digest(*layout_of(cast("SavedModel", model.contents).embeddings))
        return kept_table(setting.cache / "tables" / f"{own}-{layout}", size, make)

    own = model.digest  # The file may be gone by the time that the table is needed.
    return model.contents.scorer_on(setting.graph, for_scoring(pick_device(setting.device)), keeping)


MODEL = _Models()
