"""The artifacts that a workspace had at one moment."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

from reasoner.errors import WorkspaceError
from reasoner.workspace.artifacts.base import Artifact, Contents, Kind

if TYPE_CHECKING:
    from reasoner.models.scoring import Scorer

NO_PREDICTOR = "facts"
"""What `use` takes to predict nothing."""


@dataclass(frozen=True)
class Catalog:
    artifacts: tuple[Artifact[Any], ...] = ()
    """From the first saved to the last."""
    plugged: Mapping[str, "Scorer"] = field(default_factory=dict)
    """Other libraries' models. They are not saved, and come before any artifact of their name."""

    @property
    def names(self) -> list[str]:
        return sorted({*self.plugged, *(each.name for each in self)})

    def __iter__(self) -> Iterator[Artifact[Any]]:
        return iter(self.artifacts)

    def get(self, name: str) -> Artifact[Any] | None:
        return next((each for each in self if each.name == name), None)

    def of(self, kind: Kind[Contents]) -> dict[str, Artifact[Contents]]:
        return {each.name: each for each in self if each.kind is kind}

    def find(self, kind: Kind[Contents], name: str | None = None) -> Artifact[Contents]:
        """The one of that name or, with no name, the last saved."""
        if not (found := self.of(kind)):
            raise WorkspaceError(f"there is no {kind.noun} yet: run `reasoner {kind.command}`")
        if name is not None and name not in found:
            there = ", ".join(sorted(found))
            raise WorkspaceError(f"there is no {kind.noun} named {name!r}; there are: {there}")
        return found[name or list(found)[-1]]

    def is_valid(self, artifact: Artifact[Any]) -> bool:
        """Whether all that it was made from is still as it was."""
        return all((each := self.get(name)) and each.digest == was for name, was in artifact.needs.items())

    def default(self, *, but: Kind[Any] | None = None) -> str:
        """The last model that was plugged in, or else the last saved artifact that is valid."""
        by_preference = sorted(self, key=lambda each: not each.kind.last_resort)
        usable = (
            each.name for each in reversed(by_preference) if each.kind is not but and self.is_valid(each)
        )
        return next(chain(reversed([*self.plugged]), usable), NO_PREDICTOR)
