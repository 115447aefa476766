"""Taking facts out, and giving verdicts on them."""

from collections.abc import Sequence
from typing import Unpack

from reasoner.adapters.formats.options import ReadKeywords, ReadOptions
from reasoner.api.base import Opened
from reasoner.graph.verdicts import Verdict
from reasoner.pipelines.changing.removing import Removed, remove
from reasoner.pipelines.changing.reviewing import Reviewed, review


class Changing(Opened):
    def remove(
        self,
        *sources: object,
        entity: str | Sequence[str] = (),
        dry_run: bool = False,
        **options: Unpack[ReadKeywords],
    ) -> Removed:
        """Take facts and entities out of the graph, all or nothing.

        A fact goes from every split and document, with its properties and its acceptance. Its entities and
        its relation stay. What another program wrote to Neo4j is refused: `reject` it instead.

        Args:
            sources: The facts, in any of the files and objects that `load` takes, but for Cypher scripts.
            entity: One or more entities, each of which goes with its facts, types, label, properties,
                verdicts and written predictions.
            dry_run: Count what would go, and change nothing.
            options: How to read the sources, as for `load`. With `split`, facts go from that split alone.

        Returns:
            A `Removed`, which counts the `facts`, `entities` and `verdicts` that went, and the given facts
            that were `absent`.

        Example:
            >>> kg.load([("Atlantis", "borders", "Lemuria"), ("Lemuria", "borders", "Mu")]).added.facts
            2
            >>> kg.remove([("Atlantis", "borders", "Lemuria"), ("Atlantis", "borders", "Mu")])
            Removed(facts=1, entities=0, verdicts=0, absent=1)
            >>> kg.remove(entity="Mu")
            Removed(facts=1, entities=1, verdicts=0, absent=0)
        """
        entities = [entity] if isinstance(entity, str) else list(entity)
        return remove(self._snapshots, sources, entities, ReadOptions.of(**options), dry_run)

    def accept(self, *facts: object, undo: bool = False, **options: Unpack[ReadKeywords]) -> Reviewed:
        """Say that facts are true, all or nothing. They then count as stored facts with confidence 1.

        Args:
            facts: A head, a relation and a tail, by identifier or label. Or else files and objects as `load`
                takes them, or the result of `predict`. All the names must be in the graph.
            undo: Withdraw the verdict, and so restore what was there before it.
            options: How to read files and objects, as for `load`.

        Returns:
            A `Reviewed`, which lists the new `verdicts`, and counts the facts that were `unchanged` and the
            opposite verdicts that were `overruled`.

        Example:
            >>> kg.accept("Russia", "in_continent", "Asia").verdicts[0][:4]
            ('country/RU', 'in_continent', 'continent/AS', 'accepted')
            >>> kg.why_not("?x : in_continent(Russia, ?x)", "Asia").score
            1.0
            >>> len(kg.accept([("Russia", "in_continent", "Asia")], undo=True).verdicts)
            1
        """
        return review(self._snapshots, "accepted", facts, ReadOptions.of(**options), undo)

    def reject(self, *facts: object, undo: bool = False, **options: Unpack[ReadKeywords]) -> Reviewed:
        """Say that facts are false, all or nothing. Stored or predicted, they then have truth 0.

        Args:
            facts: As for `accept`.
            undo: Withdraw the verdict, and so restore what was there before it.
            options: How to read files and objects, as for `load`.

        Returns:
            A `Reviewed`, as from `accept`.

        Example:
            >>> len(kg.reject("Portugal", "borders", "Spain").verdicts)
            1
            >>> kg.why_not("?x : borders(Portugal, ?x)", "Spain").score
            0.0
            >>> len(kg.reject("Portugal", "borders", "Spain", undo=True).verdicts)
            1
        """
        return review(self._snapshots, "rejected", facts, ReadOptions.of(**options), undo)

    def verdicts(self) -> list[Verdict]:
        """List the verdicts that stand.

        Returns:
            Named tuples of `head`, `relation` and `tail`, which are identifiers, `verdict`, which is
            "accepted" or "rejected", and `time`, in UTC. The oldest comes first.

        Example:
            >>> reviewed = kg.reject("Peru", "borders", "Chad")
            >>> [(each.head, each.verdict) for each in kg.verdicts()]
            [('country/PE', 'rejected')]
        """
        return sorted(self._snapshots.take().revision.verdicts, key=lambda each: each.time)
