"""Asking queries."""

from reasoner.adapters.sqlite import SqliteStore
from reasoner.api.base import Opened
from reasoner.errors import QueryError, ReasonerError
from reasoner.grammar import parse, unparse
from reasoner.graph import VISIBLE
from reasoner.logic.execution.budget import Budget
from reasoner.logic.facts import FactAtoms
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.tnorms import TNorm
from reasoner.workspace.options import Source

TIMEOUT = 60.0


class Querying(Opened):
    def ask(
        self,
        query: str,
        *,
        top: int = 10,
        known: bool = False,
        tnorm: str = "product",
        use: str | None = None,
        timeout: float = TIMEOUT,
        sources: int | None = None,
        normalise: str = "fitted",
        epsilon: float | None = None,
        negation_scale: float | None = None,
    ) -> Answers:
        """Answer a query from the train and valid splits, and from what is predicted beyond them.

        Args:
            query: Such as `?x : directed(?x, ?m) and not genre(?m, Horror)`.
            top: How many answers to give; 0 gives all that are above zero.
            known: Give only what holds classically on the stored facts, each with score 1.
            tnorm: product, godel or lukasiewicz.
            use: A fusion, a model, a rule set or "facts". By default the newest fusion or model.
            timeout: Seconds of search, after which the best answers so far are given.
            sources: How many entities a hop follows predictions from: by default 16, or 6 for a fusion.
            normalise: "fitted", or "paper" for the SpherE paper's Eq. 11 and 12.
            epsilon: Predictions below this count as 0.
            negation_scale: `not x` is 1 − min(1, this × x).
        """
        from reasoner.logic.asking import ask, list_known

        if top < 0:
            raise ReasonerError(f"top must be 0 or more, not {top}")
        source, norm = Source(use, normalise, epsilon, negation_scale), TNorm.parse(tnorm)
        resolved, budget = self._resolved(query), Budget(sources, seconds=timeout)
        if not known:
            return ask(resolved, self._sources.open(source, self._visible()).atoms, top, norm, budget)
        facts, store = FactAtoms(self._visible(), classical=True), self._workspace.store
        if isinstance(store, SqliteStore):  # It has no query engine but ours.
            return ask(resolved, facts, top, norm, budget)
        return list_known(resolved, facts, store.answers(resolved, VISIBLE), top)

    def why_not(self, query: str, *entities: str, tnorm: str = "product", use: str | None = None) -> Answer:
        """Score and prove named entities, one for each answer variable, however low they rank.

        `answer.proof.weakest_link()` is the fact that holds them back.
        """
        from reasoner.logic.asking import assess

        resolved, graph = self._resolved(query), self._visible()
        if len(entities) != len(resolved.variables):
            wanted = ", ".join(map(unparse, resolved.variables)) or "this query has none"
            raise QueryError(f"name one entity for each answer variable ({wanted}), not {len(entities)}")
        numbers = tuple(map(graph.entities.find, entities))
        atoms = self._sources.open(Source(use), graph).atoms
        return assess(resolved, atoms, numbers, TNorm.parse(tnorm), Budget(seconds=TIMEOUT))

    def warm_up(self, use: str | None = None) -> str:
        """Open a model or rule set now, so that the first query need not, and give its name."""
        return self._sources.open(Source(use), self._visible()).name

    def plan(self, query: str) -> str:
        """The order in which a query's variables would be eliminated, as an indented outline."""
        from reasoner.logic.execution.search import Search
        from reasoner.logic.planning.plan import outline

        resolved = self._resolved(query)
        plans = Search(resolved, FactAtoms(self._visible())).plans
        titles = [f"for each {unparse(variable)}:" for variable in resolved.variables] or ["whether:"]
        return "\n".join(
            line for title, plan in zip(titles, plans, strict=True) for line in (title, *outline(plan, "  "))
        )

    def define(self, name: str, query: str) -> None:
        """Name a query of one or two answer variables, for later ones to use as a predicate."""
        self._definitions.add(name, parse(query), self._visible())
