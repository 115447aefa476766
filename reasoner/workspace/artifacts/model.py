"""Trained models."""

import json
import math
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.workspace.artifacts.base import Artifact, Kind
from reasoner.workspace.artifacts.tensor_files import reading, write_tensors
from reasoner.workspace.predictors import Predictor, Setting

if TYPE_CHECKING:
    from reasoner.evaluation.links import Dense
    from reasoner.fusion.members.base import FusionMember
    from reasoner.models.scoring import Aligned
    from reasoner.models.trained import SavedModel


class _Models(Kind["SavedModel"]):
    noun, folder, suffix, command = "model", "models", ".safetensors", "train"

    def write(self, path: Path, model: "SavedModel") -> None:
        import torch

        seconds = None if math.isinf(model.run.seconds_left) else model.run.seconds_left
        lessons = vars(model.lessons) if model.lessons else {}
        record = {
            # A digest reads only a file's ends, so what tells one update from another comes first.
            "origin": model.origin,
            "updates": model.updates,
            "lessons": model.lessons and [zlib.crc32(each) for each in lessons.values()],
            "kind": model.kind,
            "recipe": asdict(model.module.recipe),
            "facts": model.facts,
            "run": asdict(model.run) | {"seconds_left": seconds},
            "normalisation": asdict(model.normalisation),
            "scaling": model.scaling and asdict(model.scaling),
        }
        names = json.dumps({"entities": model.entities, "relations": model.relations}).encode()
        tensors = {
            "names": torch.frombuffer(bytearray(names), dtype=torch.uint8),
            "held_out": torch.from_numpy(model.held_out),
            **{f"lessons/{name}": torch.from_numpy(each) for name, each in lessons.items()},
            **{f"weights/{name}": each for name, each in model.module.state_dict().items()},
            **{f"paused/{name}": each for name, each in model.paused.items()},
        }
        write_tensors(path, record, tensors)

    def read(self, path: Path) -> "SavedModel":
        import torch

        from reasoner.models.normalisation import Normalisation
        from reasoner.models.recipe import Recipe
        from reasoner.models.scaling import Scaling
        from reasoner.models.scorers import SCORERS
        from reasoner.models.trained import SavedModel
        from reasoner.models.training.trainer import Check, Run

        with reading(path, self.command) as file:
            record, names = file.record, json.loads(file.tensors("names")[""].numpy().tobytes())
            entities, relations, recipe = names["entities"], names["relations"], Recipe(**record["recipe"])
            with torch.random.fork_rng([]):
                module = SCORERS[record["kind"]](len(entities), 2 * len(relations), recipe).to("meta")
            module.load_state_dict(file.tensors("weights/"), assign=True)
            run = record["run"] | {"curve": [Check(**each) for each in record["run"]["curve"]]}
            return SavedModel(
                record["kind"],
                module,
                entities,
                relations,
                file.tensors("held_out")[""].numpy(),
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
        scorer, key = model.scorer(setting.torch_device), setting.key(artifact.digest)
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
        lessons = {name: each.numpy() for name, each in file.tensors("lessons/").items()}
        paused = file.tensors("paused/")
        return replace(model.read(), paused=paused, lessons=Lessons(**lessons) if lessons else None)


def aligned(model: Artifact["SavedModel"], setting: Setting) -> "Aligned":
    from reasoner.models.scoring import Aligned

    return Aligned(model.contents.scorer(setting.torch_device), setting.graph)


MODEL = _Models()
