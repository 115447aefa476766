"""Held-out facts that are training facts too, and so test nothing."""

import logging
from collections.abc import Callable

from reasoner.graph import Graph, Split

_log = logging.getLogger(__name__)


def report(new: Graph, stored: Graph, stored_train: Callable[[], Graph]) -> None:
    """Count them over both graphs, if the new one has a part in any."""
    for split in (Split.VALID, Split.TEST):
        held, old = new.only(split), stored.only(split)
        if not (len(held.facts) or len(old.facts)):
            continue
        train, old = new.only(Split.TRAIN), old.without(held)
        unseen, old_unseen = held.without(train), old.without(train)
        if len(unseen.facts):
            unseen = unseen.without(stored_train())
        if (total := held.size + old.size) > unseen.size + old_unseen.size:
            seen = total - unseen.size - old_unseen.without(stored_train()).size
            problem = f"{seen:,} of the {total:,} {split} facts are also training facts"
            _log.warning("%s, so they are not held out.", problem)
