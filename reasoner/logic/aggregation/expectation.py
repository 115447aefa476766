"""`expected(?x)`: the sum of the scores of all answers in a group, known and predicted."""

from dataclasses import replace

import numpy as np

from reasoner.grammar.expression import Aggregate, Constant, Function, Term, Variable, variables_in
from reasoner.grammar.formula import Query, Selection, projected, substituted
from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import numbered_rows
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Spending
from reasoner.logic.execution.search import Search
from reasoner.logic.tnorms import TNorm
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator
from reasoner.logic.values.ordering import ranks


class Expectation:
    """A group's scores are those of the query for ?x alone, with the group's entities as constants."""

    def __init__(self, query: Query, selection: Selection, atoms: Atoms, tnorm: TNorm, spending: Spending):
        self._query, self._selection, self._atoms, self._tnorm = query, selection, atoms, tnorm
        self._spending, self._evaluator = spending, Evaluator(atoms.graph)
        self._sums: dict[tuple[Variable, tuple[int, ...], int], Floats] = {}
        self.cuts: dict[str, None] = {}
        """Where the searches were cut short."""

    def __call__(self, variable: Variable, rows: Bindings) -> Floats:
        """[rows, 3] the sum in the group of each row, and its lower and upper bound."""
        fixed = [each for each in self._selection.entities if each != variable]
        prefixes, places = rows.numbered(fixed)
        members = rows.columns.get(variable, np.zeros(rows.size, np.int64))
        sums = np.zeros((rows.size, 3))
        for place, run in enumerate(np.split(places.argsort(), np.bincount(places).cumsum())[:-1]):
            entities = tuple(int(prefixes.columns[each][place]) for each in fixed)
            keys = [(variable, entities, member) for member in members[run].tolist()]
            if not all(key in self._sums for key in keys):
                found = self._search(variable, dict(zip(fixed, entities, strict=True)), members[run])
                self._sums.update(zip(keys, found, strict=True))
            sums[run] = [self._sums[key] for key in keys]
        return sums

    def bounds(self, row: Bindings) -> dict[str, tuple[float, float]]:
        """Those of each item in the head that is just an `expected`, in one group."""
        found = {}
        for item in self._selection.values:
            match item.expression:
                case Aggregate(Function.EXPECTED, Variable() as variable):
                    _, lower, upper = self(variable, row)[0].tolist()
                    found[item.name] = lower, upper
        return found

    def _search(self, variable: Variable, given: dict[Variable, int], members: Ints) -> Floats:
        """The sums for the groups that have these entities, each named by one value of the variable."""
        graph, size = self._atoms.graph, len(self._atoms.graph.entities)
        if not size:
            return np.zeros((len(members), 3))
        self._spending.require_time()
        constants: dict[Term, Term] = {
            each: Constant(graph.entities.ids[entity]) for each, entity in given.items()
        }
        formula = substituted(self._query.formula, constants)
        query = projected(replace(self._query, formula=formula), (variable,))
        search = Search(query, self._atoms, self._tnorm, self._spending.remainder())
        truths = search.truths()
        if not np.array_equal(truths.lower, truths.upper):
            self.cuts |= dict.fromkeys(search.spending.cuts or ["rows list only their best tails"])
        everyone = Bindings(size, {variable: np.arange(size)}).fixing(given)
        keys = [
            ranks(self._evaluator, each, everyone)
            for each in self._selection.keys
            if variable in variables_in(each)
        ]
        _, groups = numbered_rows(np.zeros(size, np.int64), *keys)
        ends = truths.found, truths.lower, truths.upper
        return np.stack([np.bincount(groups, each)[groups[members]] for each in ends], axis=1)
