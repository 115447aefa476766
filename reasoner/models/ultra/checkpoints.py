"""Reading the weights that ULTRA's authors published."""

import hashlib
import pickle
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from reasoner.errors import InputError
from reasoner.graph import Floats
from reasoner.models.ultra.network import OWN, NetworkRecipe, Ultra

_PUBLISHED = {
    "9e4dd61344382707": "the weights ultra_3g (pretrained on FB15k-237, WN18RR and CoDEx-M)",
    "1fe3da9ea221bf1f": "the weights ultra_50g (pretrained on 50 public graphs, with the usual benchmarks)",
}
"""By the digest of their numbers, whatever the file's format or name."""


def read_checkpoint(path: Path) -> tuple[Ultra, str]:
    """The network in a .pth or a .safetensors file, and in words what it was pretrained on."""
    try:
        network = _converted(_tensors(path))
    except OSError as error:
        raise InputError(error.strerror or "it cannot be read", path) from None
    except KeyError as error:
        raise InputError(f"these are not ULTRA's weights: they lack {error}", path) from None
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, ValueError, TypeError, AttributeError):
        raise InputError("this is not a .pth or a .safetensors file of ULTRA's weights", path) from None
    if not all(np.isfinite(each).all() for each in network.weights.values()):
        raise InputError("some of the weights are NaN or infinite", path)
    digest = hashlib.sha256(b"".join(each.tobytes() for each in network.weights.values())).hexdigest()[:16]
    return network, _PUBLISHED.get(
        digest, f"the weights {path.name} (pretrained on facts that are not known)"
    )


def _tensors(path: Path) -> Mapping[str, Floats]:
    if not zipfile.is_zipfile(path):
        path.open("rb").close()  # For the system's own words, if it is missing.
        return load_file(path)
    import torch

    saved = torch.load(path, "cpu", weights_only=True)
    return {name: each.numpy() for name, each in saved.get("model", saved).items()}


def _converted(tensors: Mapping[str, Floats]) -> Ultra:
    def linear(name: str) -> Floats:
        return np.vstack([tensors[f"{name}.weight"].T, tensors[f"{name}.bias"]])

    def layer(name: str) -> Floats:
        norm = (tensors[f"{name}.layer_norm.{part}"] for part in ("weight", "bias"))
        return np.vstack([linear(f"{name}.linear"), *norm])

    recipe = NetworkRecipe()
    relation, entity = (
        [f"{of}_model.layers.{at}" for at in range(recipe.layers)] for of in ("relation", "entity")
    )
    weights = {
        "relation.tables": [tensors[f"{each}.relation.weight"] for each in relation],
        "relation.layers": list(map(layer, relation)),
        "entity.layers": list(map(layer, entity)),
        "projection.first": [linear(f"{each}.relation_projection.0") for each in entity],
        "projection.second": [linear(f"{each}.relation_projection.2") for each in entity],
        "readout.hidden": linear("entity_model.mlp.0"),
        "readout.output": linear("entity_model.mlp.2")[:, 0],
        **dict.fromkeys(OWN, np.zeros((0, recipe.dim))),
    }
    return Ultra(recipe, {name: np.array(each, np.float32, order="C") for name, each in weights.items()})
