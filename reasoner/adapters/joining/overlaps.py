"""Held-out facts that are training facts too, and so test nothing."""

import logging

from reasoner.graph import Graph, Split

_log = logging.getLogger(__name__)


def report(new: Graph, stored: Graph) -> None:
    """Count them over both graphs, if the new one has a part in any."""
    if not len(new.facts):
        return
    new_train, old_train = new.only(Split.TRAIN), stored.only(Split.TRAIN)
    for split in (Split.VALID, Split.TEST):
        held, old = new.only(split), stored.only(split)
        if not len(held.facts) and not len(old.facts):
            continue
        old = old.without(held)
        unseen, old_unseen = held.without(new_train).without(old_train), old.without(new_train)
        if held.size + old.size > unseen.size + old_unseen.size:
            total = held.size + old.size
            seen = total - unseen.size - old_unseen.without(old_train).size
            _log.warning(
                "%s of the %s %s facts are also training facts, so they are not held out.",
                *(f"{seen:,}", f"{total:,}", split),
            )
