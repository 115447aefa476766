"""Fitting fusions again once a member has changed, and saying what became of each."""

import logging
import shlex
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reasoner.errors import ReasonerError
from reasoner.models.sentences import ENCODER, TextSource
from reasoner.pipelines.options import FuseOptions
from reasoner.workspace.artifacts import FUSION
from reasoner.workspace.artifacts.catalog import Catalog

if TYPE_CHECKING:
    from reasoner.pipelines.fusing import Fitted

_log = logging.getLogger(__name__)
_USUAL = "fusion"


@dataclass(frozen=True)
class Refit:
    name: str
    members: Sequence[str] = ()
    """Those that it had, if there was a fusion of this name."""
    without: Sequence[str] = ()
    outdated: bool = False
    """Whether one of them has just been replaced."""
    chooses: bool = False
    """Whether it may take other members too."""
    text: TextSource | None = None

    def run(self, fuse: "Callable[[str, FuseOptions], Fitted]", minutes: float) -> tuple[str, ...]:
        """The members, or none if it could not be fitted."""
        use, keep = () if self.chooses else self.members, self.members if self.outdated else ()
        if self.outdated:
            _log.info("Fitting the fusion %r again, since a member has changed.", self.name)
        try:
            members = fuse(self.name, FuseOptions(minutes, use, self.without, keep, False, self.text)).members
        except ReasonerError as error:
            _log.info("Not fusing: %s.", error)
            return ()
        if lost := ", ".join(repr(each) for each in self.members if each not in members):
            why = ", which learned from other facts: train that again" if self.outdated else ""
            _log.warning("The fusion %r no longer joins %s%s.", self.name, lost, why)
        return members


def planned_refits(artifacts: Catalog, saved: Collection[str], *, usual: bool) -> list[Refit]:
    """The fusions that the saved artifacts put out of use, oldest first. With `usual`, the usual one too."""
    refits = []
    for name, fusion in artifacts.of(FUSION).items():
        with suppress(ReasonerError):  # A damaged one is reported to whoever uses it.
            outdated = not artifacts.is_valid(fusion) and any(each in fusion.needs for each in saved)
            if (chooses := usual and name == _USUAL) or outdated:
                without, text = fusion.contents.fusion.without, fusion.contents.text
                refits.append(Refit(name, [*fusion.needs], without, outdated, chooses, text))
    if usual and not any(each.chooses for each in refits):
        refits.append(Refit(_USUAL, chooses=True))
    return sorted(refits, key=lambda each: not each.outdated)


def warn_of_outdated(artifacts: Catalog, saved: Collection[str]) -> None:
    for each in planned_refits(artifacts, saved, usual=False):
        command = f"reasoner fuse --name {each.name} --use {','.join(each.members)}"
        command += "".join(f" --without {feature}" for feature in each.without)
        command += f" {_flags_of(each.text)}" if each.text else ""
        _log.warning("The fusion %r is out of use, since a member has changed: run `%s`.", each.name, command)


def warn_of_lost_text(artifacts: Catalog, name: str, options: FuseOptions) -> None:
    """Before a fusion that was given text is replaced by one that is not."""
    with suppress(ReasonerError):
        if not options.text and (text := artifacts.find(FUSION, name).contents.text):
            _log.warning("The new %r will have no text. To keep that, fuse with %s.", name, _flags_of(text))


def _flags_of(text: TextSource) -> str:
    return shlex.join(["--text", text.property, *["--encoder", text.encoder] * (text.encoder != ENCODER)])
