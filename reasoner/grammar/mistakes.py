"""The limits of a query's size, and the error for a place in a text that is not at hand."""

from reasoner.errors import QueryError
from reasoner.grammar.expression import Expression, parts
from reasoner.grammar.formula import Formula, children, free_variables, leaves

MAX_LENGTH = 100_000
MAX_NESTING = 64
MAX_ATOMS = 1_000
MAX_PARTS = 200
MAX_STEPS = 1_000

HOW_TO_START = "a query starts with its answer variables and a colon, as in  ?x : knows(?x, Ada)"
MISSING_VALUES = "to test for a missing value, write  not ?x.p = ?x.p"


class MistakeError(QueryError):
    """Whoever has the query's text catches this, and shows the place."""

    def __init__(self, problem: str, offset: int | None):
        super().__init__(problem)
        self.offset = offset


def check_size(formula: Formula) -> None:
    """Refuse a formula that is past the limits within which it can be walked by recursion."""
    level = [formula]
    for _ in range(MAX_NESTING + 1):
        level = [child for each in level for child in children(each)]
    if level:
        raise QueryError(f"the query is nested deeper than the limit of {MAX_NESTING} levels")
    if sum(1 for _ in leaves(formula)) > MAX_ATOMS:
        raise QueryError(f"the query has more atoms than the limit of {MAX_ATOMS:,}")
    if len(free_variables(formula)) > MAX_NESTING:
        raise QueryError(f"the query has more variables than the limit of {MAX_NESTING}")


def bounded(expression: Expression) -> Expression:
    """The expression, unless it is past the limit. Its operands must be within it."""
    if sum(1 for _ in parts(expression)) > MAX_PARTS:
        raise QueryError(f"an expression has more parts than the limit of {MAX_PARTS}")
    return expression
