"""From a query to parameterised Cypher with the same known answers."""

from reasoner.adapters.neo4j.compiler.formulas import Formulas
from reasoner.adapters.neo4j.compiler.scope import Scope, Summaries
from reasoner.adapters.neo4j.compiler.selections import select
from reasoner.adapters.neo4j.compiler.statement import Cypher
from reasoner.adapters.neo4j.compiler.walks import loops
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.errors import QueryError
from reasoner.grammar.formula import Query
from reasoner.grammar.printing import quote
from reasoner.graph import Split

__all__ = ["Cypher", "compile_query", "obstacle"]


def obstacle(query: Query, release: tuple[int, ...] = ()) -> str | None:
    """Why no statement answers a resolved query, on any server or on one of some release."""
    if recursive := sorted(query.program.definitions.keys() & query.program.components.keys()):
        return f"the definition {quote(recursive[0])} is recursive"
    if repeated := sorted(query.program.definitions):
        return f"it has a closure of the definition {quote(repeated[0])}"
    if () < release < (5, 6) and loops(query.formula):
        return "a closure of so many steps needs Neo4j 5.6"
    return None


def compile_query(
    query: Query,
    up_to: Split,
    view: View,
    directory: Directory,
    summaries: Summaries,
    release: tuple[int, ...] = (),
) -> Cypher:
    """The statement that answers a resolved query, for as long as its properties keep their types.

    It has a column for each answer variable, or else for each of `selections.columns_of`. An entity is its
    identifier where the directory is empty, as all nodes are ours, and otherwise its node.
    For a yes/no query it returns one boolean.
    """
    if reason := obstacle(query, release):
        raise QueryError(f"this query has no Cypher, since {reason}; `ask --known` answers it all the same")
    scope = Scope(view, directory, summaries, up_to, query.variables)
    formulas = Formulas(scope)
    clauses, given = formulas.preamble(query.formula)
    if query.selection:
        clauses += formulas.search(query.formula, given, query.variables)
        clauses += select(scope, query.selection, query.variables)
    elif query.variables:
        clauses += formulas.search(query.formula, given, query.variables)
        names = map(scope.name, query.variables)
        columns = names if directory.nodes else (f"{name}.id AS {name}" for name in names)
        clauses.append(f"RETURN DISTINCT {', '.join(columns)}")
    else:
        clauses.append(f"RETURN {formulas.truth(query.formula)} AS holds")
    return Cypher("\n".join(clauses), scope.parameters)
