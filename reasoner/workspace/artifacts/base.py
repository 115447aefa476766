"""What every kind of artifact shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from reasoner.errors import OutdatedError, ReasonerError, WorkspaceError
from reasoner.workspace.digests import digest
from reasoner.workspace.predictors import Predictor, Setting

if TYPE_CHECKING:
    from reasoner.evaluation.links import Dense
    from reasoner.fusion.members.base import FusionMember

Contents = TypeVar("Contents")


class Kind(ABC, Generic[Contents]):
    """A kind has a folder, with a file for each name. Listing needs no torch, so methods import it late."""

    noun: ClassVar[str]
    folder: ClassVar[str]
    suffix: ClassVar[str]
    command: ClassVar[str]
    """The one that makes it."""
    last_resort: ClassVar[bool] = False
    """Whether it is the default predictor only where no other kind can be."""

    @abstractmethod
    def write(self, path: Path, contents: Contents, /) -> None:
        """The file appears whole or not at all."""

    @abstractmethod
    def read(self, path: Path) -> Contents: ...

    def needs(self, path: Path) -> Mapping[str, str]:
        """The name and the origin of each artifact that it was made from, and cannot do without."""
        return {}

    def origin(self, path: Path) -> str | None:
        """If `update` wrote the file, the origin of the one that it replaced. This must be quick."""
        return None

    @abstractmethod
    def predictor(
        self, artifact: "Artifact[Contents]", setting: Setting, needed: Sequence["Artifact[Any]"], /
    ) -> Predictor: ...

    def scores(self, artifact: "Artifact[Contents]", setting: Setting) -> "Dense":
        """What it ranks links by, with no notice and no cache."""
        return self.predictor(artifact, setting, ()).atoms.dense

    def member(self, artifact: "Artifact[Contents]", setting: Setting) -> "FusionMember":
        raise ReasonerError(f"{artifact.name!r} is a {self.noun}, which no fusion can join")


class Stamp(NamedTuple):
    """Tells one version of a file from the next, without reading it."""

    changed: int
    inode: int
    size: int

    @classmethod
    def of(cls, path: Path) -> "Stamp | None":
        with suppress(FileNotFoundError):
            status = path.stat()
            return cls(status.st_mtime_ns, status.st_ino, status.st_size)
        return None


@dataclass(frozen=True)
class Artifact(Generic[Contents]):
    """One version of a file. It is read on demand, and never gives the contents of another version."""

    kind: Kind[Contents]
    path: Path
    stamp: Stamp

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def digest(self) -> str:
        with self._unchanged():
            return digest(self.path)

    @cached_property
    def origin(self) -> str:
        """The digest that it had when it was trained, mined or fitted. Others refer to it by this.

        `update` hands it on, and so changes a predictor with one rename, and puts no fusion out of use.
        """
        with self._unchanged(), suppress(WorkspaceError):  # Damage is reported to whoever reads it.
            if origin := self.kind.origin(self.path):
                return origin
        return self.digest

    @cached_property
    def needs(self) -> Mapping[str, str]:
        with self._unchanged():
            return self.kind.needs(self.path)

    @cached_property
    def contents(self) -> Contents:
        """Read once, and shared by every snapshot that has this version. Nobody may change them."""
        return self.read()

    def read(self) -> Contents:
        """A copy for the caller alone."""
        with self._unchanged():
            return self.kind.read(self.path)

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        try:
            yield
        finally:
            if Stamp.of(self.path) != self.stamp:
                raise OutdatedError(f"the {self.kind.noun} {self.name!r} has just changed: try again")
