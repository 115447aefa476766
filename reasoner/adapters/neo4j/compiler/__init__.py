"""From a query to parameterised Cypher with the same known answers."""

from reasoner.adapters.neo4j.compiler.formulas import Formulas, constants_of
from reasoner.adapters.neo4j.compiler.scope import Scope, Summaries
from reasoner.adapters.neo4j.compiler.selections import select
from reasoner.adapters.neo4j.compiler.statement import Cypher
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.grammar.formula import Query
from reasoner.graph import Split

__all__ = ["Cypher", "compile_query"]


def compile_query(
    query: Query, up_to: Split, view: View, directory: Directory, summaries: Summaries
) -> Cypher:
    """The statement that answers a resolved query, for as long as its properties keep their types.

    It has a column for each answer variable, or else for each of `selections.columns_of`. An entity is its
    identifier where the directory is empty, as all nodes are ours, and otherwise its node.
    For a yes/no query it returns one boolean.
    """
    scope = Scope(view, directory, summaries, up_to, query.variables)
    formulas, constants = Formulas(scope), constants_of(query.formula)
    clauses = list(map(scope.locate, constants))
    if query.selection:
        clauses += formulas.search(query.formula, constants, query.variables)
        clauses += select(scope, query.selection, query.variables)
    elif query.variables:
        clauses += formulas.search(query.formula, constants, query.variables)
        names = map(scope.name, query.variables)
        columns = names if directory.nodes else (f"{name}.id AS {name}" for name in names)
        clauses.append(f"RETURN DISTINCT {', '.join(columns)}")
    else:
        clauses.append(f"RETURN {formulas.truth(query.formula)} AS holds")
    return Cypher("\n".join(clauses), scope.parameters)
