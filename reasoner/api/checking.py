"""Looking into the stored graph: its constraints, and the paths between entities."""

from typing import TYPE_CHECKING

from reasoner.api.base import Opened, restartable
from reasoner.api.querying import TIMEOUT
from reasoner.errors import ReasonerError
from reasoner.graph.vocabulary import find_as_typed
from reasoner.logic.budget import Budget

if TYPE_CHECKING:
    from reasoner.logic.constraints.checks import Checked
    from reasoner.logic.constraints.suggestions import Suggestion
    from reasoner.logic.results.connections import Connection


class Checking(Opened):
    @restartable
    def check(self, *names: str, top: int = 5, timeout: float = TIMEOUT) -> "Checked":
        """Find the violations of the constraints that `define` saved, in the train and valid splits.

        Args:
            names: The constraints to check. By default, all.
            top: How many violations of each to give; 0 gives all. They are all counted either way.
            timeout: The seconds that each constraint may take.

        Returns:
            `Checked`, which has an `Outcome` for each of its `constraints`. It has `passed` only if all are
            known to hold. One that cannot be checked raises nothing, but has an `error`.

        Example:
            >>> kg.define("island", "?x : borders(Portugal, ?x)", forbid=True)
            >>> (result,) = kg.check("island").constraints
            >>> result.status, result.count, result.violations[0].names
            ('violated', 1, ('Spain',))
        """
        from reasoner.pipelines.inspecting.checking import check

        return check(self._snapshots.take(), names, _not_negative(top), Budget(seconds=timeout))

    @restartable
    def suggest_constraints(self, *, top: int = 10) -> list["Suggestion"]:
        """Propose constraints that the stored facts obey, or nearly, and that are not saved yet.

        Args:
            top: How many to give; 0 gives all.

        Returns:
            A `Suggestion` for each, the most promising first, with its query, support and exceptions.

        Example:
            >>> found = {each.name: each for each in kg.suggest_constraints()}
            >>> found["borders_irreflexive"].query, found["borders_irreflexive"].exceptions
            ('?x : borders(?x, ?x)', ())
        """
        from reasoner.pipelines.inspecting.checking import suggest

        return suggest(self._snapshots.take(), _not_negative(top))

    @restartable
    def connect(self, first: str, second: str, *, top: int = 5, use: str | None = None) -> "Connection":
        """Find the shortest stored paths between two entities, and the facts likeliest to join them directly.

        Args:
            first: An identifier or a label; and so for `second`.
            top: How many paths to give, and how many facts; 0 gives all.
            use: The predictor, as in `ask`.

        Returns:
            A `Connection`. Its `paths` follow the facts of the train and valid splits in either direction.
            Its `predictions` are None if there is no predictor.

        Example:
            >>> found = kg.connect("Lisbon", "Spain")
            >>> found.length, found.paths[0].names
            (2, ('Lisbon', 'Portugal', 'Spain'))
        """
        from reasoner.pipelines.inspecting.connecting import connect

        snapshot = self._snapshots.take()
        source, target = (find_as_typed(snapshot.graph.entities, name) for name in (first, second))
        return connect(snapshot, source, target, _not_negative(top), use)


def _not_negative(top: int) -> int:
    if top < 0:
        raise ReasonerError(f"top must be 0 or more, not {top}")
    return top
