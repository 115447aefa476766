"""What the file of a model holds."""

import json
import math
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from reasoner.gpu.devices import Array
from reasoner.models.normalisation import Normalisation
from reasoner.models.recipe import Recipe
from reasoner.models.scaling import Scaling
from reasoner.models.scorers import SCORERS
from reasoner.models.trained import Model, SavedModel
from reasoner.models.training.run import Check, Run
from reasoner.models.ultra.network import NetworkRecipe, Ultra
from reasoner.models.ultra.saved import ULTRA, SavedNetwork
from reasoner.workspace.artifacts.tensor_files import TensorFile, write_tensors


def write_model(path: Path, model: Model) -> None:
    groups, seconds = _tensors(model), None if math.isinf(model.run.seconds_left) else model.run.seconds_left
    # A digest reads only a file's ends, so what tells one version from another comes first.
    telling = groups["weights" if model.kind == ULTRA else "lessons"]
    record = {
        "origin": model.origin,
        "updates": model.updates,
        "checksums": [zlib.crc32(np.ascontiguousarray(each).data) for each in telling.values()],
        "kind": model.kind,
        "recipe": model.settings,
        "facts": model.facts,
        "run": asdict(model.run) | {"seconds_left": seconds},
        "normalisation": asdict(model.normalisation),
        "scaling": model.scaling and asdict(model.scaling),
        "pretraining": model.pretraining,
    }
    names = json.dumps({"entities": model.entities, "relations": model.relations}).encode()
    tensors = {f"{group}/{name}": each for group, own in groups.items() for name, each in own.items()}
    write_tensors(
        path, record, {"names": np.frombuffer(names, np.uint8), "held_out": model.held_out, **tensors}
    )


def read_model(file: TensorFile) -> Model:
    record, names = file.record, json.loads(file.tensors("names")[""].tobytes())
    kind, entities, relations, weights = (
        record["kind"],
        names["entities"],
        names["relations"],
        file.tensors("weights/"),
    )
    run = record["run"] | {"curve": [Check(**each) for each in record["run"]["curve"]]}
    run = Run(**run | {"seconds_left": run["seconds_left"] or math.inf})
    shared = kind, entities, relations, file.tensors("held_out")[""], record["facts"], run
    later: dict[str, Any] = {
        "normalisation": Normalisation(**record["normalisation"]),
        "scaling": Scaling(**record["scaling"]) if record.get("scaling") else None,
        **{name: record[name] for name in ("pretraining", "updates", "origin") if name in record},
    }
    if kind == ULTRA:
        network, first = Ultra(NetworkRecipe(**record["recipe"]), weights), file.tensors("pretrained/")
        return SavedNetwork(*shared, network, Ultra(NetworkRecipe(), first) if first else None, **later)
    embeddings = SCORERS[kind](Recipe(**record["recipe"]), weights)
    embeddings.check(len(entities), 2 * len(relations))
    return SavedModel(*shared, embeddings, **later)


def _tensors(model: Model) -> Mapping[str, Mapping[str, Array]]:
    if isinstance(model, SavedNetwork):
        return {
            "weights": model.network.weights,
            "pretrained": model.pretrained.weights if model.pretrained else {},
        }
    assert isinstance(model, SavedModel)
    lessons = vars(model.lessons) if model.lessons else {}
    return {"lessons": lessons, "weights": model.embeddings.weights, "paused": model.paused}
