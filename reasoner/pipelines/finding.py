"""Finding entities by what their text means."""

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.gpu.devices import pick_device
from reasoner.models.sentences import encode
from reasoner.workspace.artifacts import FUSION
from reasoner.workspace.snapshot import Snapshot


class NoTextError(ReasonerError):
    """No fusion says which text to read."""


def similar(snapshot: Snapshot, text: str, top: int) -> dict[str, float]:
    """By the vectors of the newest fusion that was given text, whether or not it kept that member."""
    sources = [each.contents.text for each in snapshot.artifacts.of(FUSION).values()]
    if (source := next(filter(None, reversed(sources)), None)) is None:
        raise NoTextError("no entity has a sentence vector yet: run `reasoner fuse --text PROPERTY`")
    vectors = snapshot.setting(snapshot.visible).texts(source).vectors
    (wanted,) = encode(source.encoder, [text], pick_device(snapshot.device))
    cosines = np.einsum("ij,j", vectors, wanted, dtype=np.float32)
    best = np.argsort(-cosines, kind="stable")[: top or None].tolist()
    return {snapshot.visible.entities.ids[each]: float(cosines[each]) for each in best}
