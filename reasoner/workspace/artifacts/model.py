"""Trained models."""

import json
import math
import zlib
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from reasoner.workspace.artifacts.base import Artifact, Kind
from reasoner.workspace.artifacts.tensor_files import reading, write_tensors
from reasoner.workspace.digests import digest
from reasoner.workspace.predictors import Predictor, Setting
from reasoner.workspace.table_cache import Bytes, kept_table

if TYPE_CHECKING:
    from reasoner.evaluation.links import Dense
    from reasoner.fusion.members.base import FusionMember
    from reasoner.models.scoring import Aligned, EmbeddingScorer
    from reasoner.models.trained import SavedModel


class _Models(Kind["SavedModel"]):
    noun, folder, suffix, command = "model", "models", ".safetensors", "train"

    def write(self, path: Path, model: "SavedModel") -> None:
        seconds = None if math.isinf(model.run.seconds_left) else model.run.seconds_left
        lessons = vars(model.lessons) if model.lessons else {}
        record = {
            # A digest reads only a file's ends, so what tells one update from another comes first.
            "origin": model.origin,
            "updates": model.updates,
            "lessons": model.lessons and [zlib.crc32(each) for each in lessons.values()],
            "kind": model.kind,
            "recipe": asdict(model.embeddings.recipe),
            "facts": model.facts,
            "run": asdict(model.run) | {"seconds_left": seconds},
            "normalisation": asdict(model.normalisation),
            "scaling": model.scaling and asdict(model.scaling),
        }
        names = json.dumps({"entities": model.entities, "relations": model.relations}).encode()
        tensors = {
            "names": np.frombuffer(names, np.uint8),
            "held_out": model.held_out,
            **{f"lessons/{name}": each for name, each in lessons.items()},
            **{f"weights/{name}": each for name, each in model.embeddings.weights.items()},
            **{f"paused/{name}": each for name, each in model.paused.items()},
        }
        write_tensors(path, record, tensors)

    def read(self, path: Path) -> "SavedModel":
        from reasoner.models.normalisation import Normalisation
        from reasoner.models.recipe import Recipe
        from reasoner.models.scaling import Scaling
        from reasoner.models.scorers import SCORERS
        from reasoner.models.trained import SavedModel
        from reasoner.models.training.run import Check, Run

        with reading(path, self.command) as file:
            record, names = file.record, json.loads(file.tensors("names")[""].tobytes())
            entities, relations, recipe = names["entities"], names["relations"], Recipe(**record["recipe"])
            embeddings = SCORERS[record["kind"]](recipe, file.tensors("weights/"))
            embeddings.check(len(entities), 2 * len(relations))
            run = record["run"] | {"curve": [Check(**each) for each in record["run"]["curve"]]}
            return SavedModel(
                record["kind"],
                embeddings,
                entities,
                relations,
                file.tensors("held_out")[""],
                record["facts"],
                Run(**run | {"seconds_left": run["seconds_left"] or math.inf}),
                Normalisation(**record["normalisation"]),
                scaling=Scaling(**record["scaling"]) if record.get("scaling") else None,
                updates=record.get("updates", 0),
                origin=record.get("origin"),
            )

    def origin(self, path: Path) -> str | None:
        with reading(path, self.command) as file:
            return file.record.get("origin")

    def predictor(self, artifact: Artifact["SavedModel"], setting: Setting, _: object) -> Predictor:
        model = artifact.contents
        scorer, key = _scorer(artifact, setting), setting.key(artifact.digest)
        return setting.alone(
            artifact.name, scorer, model.learned_from, key, model.normalisation, model.scaling
        )

    def scores(self, artifact: Artifact["SavedModel"], setting: Setting) -> "Dense":
        return aligned(artifact, setting).dense

    def member(self, artifact: Artifact["SavedModel"], setting: Setting) -> "FusionMember":
        from reasoner.fusion.members.embedding import EmbeddingMember

        return EmbeddingMember(artifact.name, aligned(artifact, setting))


def resumable(model: Artifact["SavedModel"]) -> "SavedModel":
    """A copy with its lessons and the state that Ctrl-C left, which are large, and of no use to a query."""
    from reasoner.models.lessons import Lessons

    with reading(model.path, MODEL.command) as file:
        lessons = file.tensors("lessons/")
        paused = file.tensors("paused/")
        return replace(model.read(), paused=paused, lessons=Lessons(**lessons) if lessons else None)


def aligned(model: Artifact["SavedModel"], setting: Setting) -> "Aligned":
    from reasoner.models.scoring import Aligned

    return Aligned(_scorer(model, setting), setting.graph)


def _scorer(model: Artifact["SavedModel"], setting: Setting) -> "EmbeddingScorer":
    from reasoner.gpu.devices import for_scoring, pick_device
    from reasoner.models.tables import layout_of

    def keeping(size: int, make: Callable[[], Bytes]) -> Bytes:
        layout = digest(*layout_of(model.contents.embeddings))
        return kept_table(setting.cache / "tables" / f"{own}-{layout}", size, make)

    own = model.digest  # The file may be gone by the time that the table is needed.
    return model.contents.scorer(for_scoring(pick_device(setting.device)), keeping)


MODEL = _Models()
