"""What an entity's text is, and the sentence encoder that makes a vector of it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.graph import Floats, Graph, Vocabulary
from reasoner.graph.properties import Family

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
NAMES = "name"
"""Where no property is called so, this asks for the entities' names alone."""


@dataclass(frozen=True)
class TextSource:
    property: str
    encoder: str = ENCODER
    """A model's name on Hugging Face, or its folder."""

    def check(self, graph: Graph) -> None:
        """Raise an error unless some entity has text under the property."""
        if self.property not in graph.properties and self.property != NAMES:
            nearest = " or ".join(map(repr, Vocabulary("property", graph.properties).nearest(self.property)))
            hint = f"did you mean {nearest}?" if nearest else f"--text {NAMES} takes their names alone"
            raise ReasonerError(f"no entity has the property {self.property!r}; {hint}")
        if self.property in graph.properties and not graph.properties[self.property].of_family(Family.TEXT):
            found = graph.properties.summaries(self.property)[0].type
            raise ReasonerError(f"the property {self.property!r} has the type {found}, and not text")

    def descriptions(self, graph: Graph) -> list[str]:
        """The text that each entity has under the property, or ""."""
        found = [""] * len(graph.entities)
        if self.property in graph.properties:
            for entity, value in graph.properties[self.property].of_family(Family.TEXT).items():
                found[entity] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        return found

    def texts(self, graph: Graph) -> list[str]:
        """Each entity's name, and then its description."""
        pairs = zip(names_of(graph), self.descriptions(graph), strict=True)
        return [f"{name}: {text}" if text and text != name else name for name, text in pairs]


def text_source(property_: str | None, encoder: str | PathLike[str] | None) -> TextSource | None:
    """From a user's choices. A folder is kept by its whole path, so that it is found from anywhere."""
    if property_ is None:
        if encoder:
            raise ReasonerError("an encoder needs text to read: add --text PROPERTY")
        return None
    folder = Path(encoder or ENCODER).expanduser()
    return TextSource(property_, str(folder.resolve() if folder.is_dir() else encoder or ENCODER))


def names_of(graph: Graph) -> list[str]:
    return [graph.entities.name(each).replace("_", " ") for each in range(len(graph.entities))]


def encode(encoder: str, texts: Sequence[str], device: str) -> Floats:
    """[texts, dim] of length 1."""
    vectors = _loaded(encoder, device).encode(texts, normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, np.float16)


@lru_cache(1)
def _loaded(encoder: str, device: str) -> Any:
    try:
        import sentence_transformers
        import torch
        import transformers
    except ImportError:
        raise ReasonerError("text needs the text extra: pip install 'efol-reasoner[text]'") from None

    transformers.utils.logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        model = sentence_transformers.SentenceTransformer(encoder, device=device)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise ReasonerError(f"cannot load the sentence encoder {encoder!r}: {reason}") from error
    return model.bfloat16() if device == "cpu" and torch.cpu._is_avx512_bf16_supported() else model
