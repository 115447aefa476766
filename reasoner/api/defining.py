"""Naming queries, for later ones to use as relations and types, or for the graph to be checked against."""

from reasoner.api.base import Opened, restartable
from reasoner.grammar import parse
from reasoner.grammar.definitions import Definition
from reasoner.workspace.definitions import read_definitions


class Defining(Opened):
    @restartable
    def define(self, name: str, query: str, *, save: bool = False, forbid: bool = False) -> None:
        """Name a query of one or two answer variables, for later ones to use like a type or a relation.

        Args:
            name: The name, which replaces any earlier definition of it.
            query: A query, as in `ask`.
            save: Keep it in the workspace, where definitions may use each other and themselves. Otherwise
                only this `Reasoner` knows it, and its own name in its query means the earlier definition.
            forbid: Save it as a constraint: a query of any shape that should have no answers. See `check`.

        Example:
            >>> kg.define("next_capital", "?a, ?b : borders(?a, ?c) and capital_of(?b, ?c)")
            >>> kg.ask("?x : next_capital(Ireland, ?x)", known=True)[0].names
            ('London',)
            >>> kg.define("near", "?a, ?b : borders(?a, ?b) or borders(?a, ?x) and near(?x, ?b)", save=True)
        """
        if save or forbid:
            self._snapshots.redefine(lambda old, graph: old.saving(Definition(name, query, forbid), graph))
        else:
            self._snapshots.redefine(lambda old, graph: old.adding(name, parse(query), graph))

    def undefine(self, name: str) -> None:
        """Drop a definition or a constraint. One that another saved one needs is refused.

        Example:
            >>> kg.define("lonely", "?c : Country(?c) and not exists ?d . borders(?c, ?d)", save=True)
            >>> kg.undefine("lonely")
        """
        self._snapshots.redefine(lambda old, _: old.dropping(name))

    def definitions(self) -> list[Definition]:
        """List the definitions and constraints that are saved in the workspace.

        Returns:
            A `Definition` for each, oldest first: its name, its query, and whether it is `forbidden`.

        Example:
            >>> kg.define("own_neighbour", "?c : borders(?c, ?c)", forbid=True)
            >>> kg.definitions()[-1]
            Definition(name='own_neighbour', query='?c : borders(?c, ?c)', forbidden=True)
        """
        return list(read_definitions(self._workspace.root).values())
