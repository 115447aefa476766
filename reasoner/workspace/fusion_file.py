"""A fitted fusion on disk. It names its members, and holds only while their files stay as they were."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.workspace.digests import digest
from reasoner.workspace.shelves import MODELS, RULE_SETS
from reasoner.workspace.tensor_files import reading, write_tensors
from reasoner.workspace.workspace import Workspace

if TYPE_CHECKING:
    from reasoner.fusion.fused import Fusion


def write_fusion(path: Path, fusion: "Fusion", members: Sequence[Path]) -> None:
    record = {
        "members": [(member.stem, digest(member)) for member in members],
        "relations": fusion.relations,
        "negation_scale": fusion.negation_scale,
        "facts": fusion.facts,
        "share": fusion.share,
    }
    write_tensors(path, record, fusion.network.state_dict())


def read_fusion(path: Path) -> "Fusion":
    from reasoner.fusion.fused import Fusion
    from reasoner.fusion.network import Network

    with reading(path, "fuse") as file:
        record = file.record
        network = Network.of(file.tensors())
        return Fusion(
            network, record["relations"], record["facts"], record["share"], record["negation_scale"]
        )


def members_of(workspace: Workspace, path: Path) -> list[Path] | None:
    """The files of a fusion's models and rules, or None if one has changed since it was fitted."""
    files = {each.stem: each for shelf in (MODELS, RULE_SETS) for each in shelf.files(workspace)}
    with reading(path, "fuse") as file:
        stamps = dict(file.record["members"])
    if all(name in files and digest(files[name]) == stamp for name, stamp in stamps.items()):
        return [files[name] for name in stamps]
    return None
