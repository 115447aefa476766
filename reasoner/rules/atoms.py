"""`Atoms` from rules: a stored fact has its confidence, and any other the truth that rules give it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reasoner.errors import InputError
from reasoner.gpu.operations import sigmoid
from reasoner.graph import NO_DOCUMENT, Facts, Floats, Graph, Ints, Split
from reasoner.graph.arrays import offsets_of, owners, ranks_within
from reasoner.logic.atoms import CEILING, Atoms, Evidence, Rows, Step
from reasoner.logic.facts import FactAtoms
from reasoner.rules.cardinality import Cardinality
from reasoner.rules.clause import Clause, Term
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.measuring import THOROUGH, stored_marks
from reasoner.rules.grounding.plans import Plans
from reasoner.rules.grounding.scoring import pool_of, pooled, worth
from reasoner.rules.grounding.search import Groundings, Limits, ground
from reasoner.rules.io.storage import by_relation
from reasoner.rules.model import Model, Predicted
from reasoner.rules.reliability import raised
from reasoner.rules.rule import Rule
from reasoner.runtime.supervision import checkpoint

_ROW = 100
_REASONS = 5


@dataclass(frozen=True, eq=False)
class _Program:
    """A directed relation's rules, ready to run."""

    rules: Sequence[Rule]
    plans: Plans
    weights: Floats
    pools: Ints
    confidences: Floats
    """Of the rules that have no weight, and 0 for the others."""
    biases: Floats
    """[context types, context types] of a source and a tail."""
    reliabilities: Floats
    penalties: Floats
    """[2] for a source that has another tail, and for a tail that has another source."""
    cardinality: Cardinality | None
    """None if there are no penalties."""


class RuleAtoms(Atoms):
    """Where no body connects a pair, its truth is 0. Rules are matched to the graph by identifier."""

    def __init__(
        self,
        rules: Iterable[Rule],
        model: Model,
        graph: Graph,
        name: str | None = None,
        edges: Edges | None = None,
    ):
        """`edges` saves indexing the graph, with the model's predictions, if that has been done."""
        self.graph = graph
        self._model, self._name, self._facts = model, name, FactAtoms(graph)
        self._edges = edges or Edges(with_predictions(graph, model.predicted), model.types)
        self._rules_of = by_relation(rules)
        self._programs: dict[int, _Program] = {}

    def predictions(self, relation: int, heads: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Chunks of every pair that a rule connects, stored or not: position of the head, tail and truth."""
        program = self._program(relation)
        for found in self._ground(relation, heads) if program.rules else ():
            yield found.rows, found.tails, self._truths(program, found, heads)

    def rows(self, relation: int, heads: Ints) -> Rows:
        stored = self._facts.rows(relation, heads)
        parts, rest = [(owners(stored.offsets), stored.tails, stored.truths)], np.zeros(len(heads))
        for rows, tails, truths in self.predictions(relation, heads):
            new = np.flatnonzero(self.graph.adjacency.locate(relation, heads[rows], tails) < 0)
            new = new[np.lexsort((-truths[new], rows[new]))]
            ranks = ranks_within(rows[new])
            listed, next_best = new[ranks < _ROW], new[ranks == _ROW]
            parts.append((rows[listed], tails[listed], truths[listed]))
            rest[rows[next_best]] = truths[next_best]
        rows, tails, truths = map(np.concatenate, zip(*parts, strict=True))
        order = rows.argsort(kind="stable")
        return Rows(offsets_of(np.bincount(rows, minlength=len(heads))), tails[order], truths[order], rest)

    def dense(self, relation: int, heads: Ints) -> Floats:
        table = np.zeros((len(heads), len(self.graph.entities)))
        for rows, tails, truths in self.predictions(relation, heads):
            table[rows, tails] = truths
        stored = self._facts.rows(relation, heads)
        table[owners(stored.offsets), stored.tails] = stored.truths
        return table

    def truth(self, relation: int, heads: Ints, tails: Ints) -> Floats:
        sources, places = np.unique(heads, return_inverse=True)
        entities = len(self.graph.entities)
        wanted, back = np.unique(places * entities + tails, return_inverse=True)
        values = np.zeros(len(wanted))
        for rows, ends, truths in self.predictions(relation, sources):
            keys = rows.astype(np.int64) * entities + ends
            at = np.minimum(wanted.searchsorted(keys), len(wanted) - 1)
            values[at[wanted[at] == keys]] = truths[wanted[at] == keys]
        stored = self.graph.adjacency.locate(relation, heads, tails) >= 0
        return np.where(stored, self._facts.truth(relation, heads, tails), values[back])

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        """The rules that add most come first. Each carries the truth that all of them give together."""
        if stored := self._facts.evidence(relation, head, tail):
            return stored
        program, heads = self._program(relation), np.array([head])
        found = next(self._ground(relation, heads))
        entries = np.flatnonzero(found.tails[found.pairs] == tail)
        if not len(entries) or not (
            truth := float(self._truths(program, found, heads)[found.tails == tail][0])
        ):
            return ()
        plans, truths = found.plans[entries], found.truths[entries]
        sizes = np.where(program.pools[plans], 1, worth(found.paths[entries], self._model.features))
        decisive = program.confidences[plans] * truths * CEILING >= truth
        order = np.lexsort((-program.confidences[plans], -program.weights[plans] * truths * sizes, ~decisive))
        ends = (tail, head) if relation % 2 else (head, tail)
        return tuple(
            Evidence("rule", truth, self._name, str(rule), self._path(rule.clause, *ends))
            for rule in (replace(program.rules[plan], _edges=self._edges) for plan in plans[order[:_REASONS]])
        )

    def _ground(self, relation: int, heads: Ints) -> Iterator[Groundings]:
        """With a mark on each stored pair."""
        checkpoint()
        marks = stored_marks(self.graph.adjacency, relation, heads)
        return ground(self._edges, self._program(relation).plans, heads, Limits(), marks)

    def _truths(self, program: _Program, found: Groundings, heads: Ints) -> Floats:
        terms = pooled(found, np.tile(program.weights, (2, 1)), program.pools, self._model.features)
        if not np.isfinite(totals := np.einsum("ij->i", terms)).all():
            raise InputError(
                f"the weights of the rules for {program.rules[0].relation} are too large to add up"
            )
        kinds, sources = self._edges.kinds, heads[found.rows]
        truths = sigmoid(program.biases[kinds[sources], kinds[found.tails]] + totals)
        if not program.weights.all():
            truths *= np.bincount(found.pairs, program.weights[found.plans] != 0, len(truths)) > 0
            np.maximum.at(truths, found.pairs, program.confidences[found.plans] * found.truths)
        if program.reliabilities.any():
            entries = np.flatnonzero(program.reliabilities[found.plans])
            pairs, bounds = found.pairs[entries], program.reliabilities[found.plans[entries]]
            np.maximum.at(truths, pairs, raised(truths[pairs], bounds) * found.truths[entries])
        if program.cardinality:
            by_source, by_tail = program.cardinality.taken(sources, found.tails, found.marks > 0)
            lost = by_source * program.penalties[0] + by_tail * program.penalties[1]
            odds = truths * np.exp(-lost)
            truths = np.where(lost > 0, odds / np.maximum(odds + (1 - truths), 1e-300), truths)
        return np.asarray(truths * CEILING)

    def _program(self, relation: int) -> _Program:
        if relation not in self._programs:
            name, backwards = self.graph.relations.ids[relation // 2], bool(relation % 2)
            rules = [rule for rule in self._rules_of(name) if rule.weight != 0]
            biases = self._model.biases.get(name, {})
            kinds = (*self._model.types, None)
            table = np.array([[biases.get((h, t), biases.get(None, 0.0)) for t in kinds] for h in kinds])
            penalties = np.array(self._model.penalties.get(name, (0.0, 0.0)))
            # Such a rule was counted in full, so its paths are known to be few.
            reliable = np.array([rule.reliability > 0 and rule.measures.exact for rule in rules], np.bool_)
            self._programs[relation] = _Program(
                rules,
                Plans.of([rule.clause for rule in rules], self._edges, backwards).unbounded(reliable),
                np.array(
                    [(rule.weight or 0.0) * (rule.samples if self._model.by_samples else 1) for rule in rules]
                ),
                np.array([pool_of(rule.clause) for rule in rules], np.int64),
                np.array([rule.confidence if rule.weight is None else 0.0 for rule in rules]),
                table.T if backwards else table,
                np.array([rule.reliability for rule in rules]),
                penalties[::-1] if backwards else penalties,
                Cardinality(self.graph.adjacency, relation) if penalties.any() else None,
            )
        return self._programs[relation]

    def _path(self, clause: Clause, head: int, tail: int) -> tuple[Step, ...]:
        """The truest grounding, found by fixing one variable after another."""
        graph = self._edges.graph
        known: dict[Term, int] = dict(zip(clause.head.terms, (head, tail), strict=True))
        known |= {name: graph.entities.index(name) for name in clause.constants}
        for term in (term for literal in clause.body for term in literal.terms):
            if term not in known:
                plan = Plans.witness(clause, self._edges, known, term)
                found = next(ground(self._edges, plan, np.array([head]), Limits(THOROUGH, THOROUGH)))
                if not len(found.pairs):
                    return ()
                known[term] = int(found.tails[found.truths.argmax()])
        steps = []
        for name, terms in clause.body:
            if len(terms) == 2:
                start, end = known[terms[0]], known[terms[1]]
                truth = FactAtoms(graph).truth(
                    2 * graph.relations.index(name), np.array([start]), np.array([end])
                )
                steps.append(Step(graph.entities.ids[start], name, graph.entities.ids[end], float(truth[0])))
        return tuple(steps)


def with_predictions(graph: Graph, predicted: Predicted) -> Graph:
    """The graph with those of a scorer's edges that it can name and does not store."""
    if not predicted:
        return graph
    heads, relations, tails, truths = zip(*predicted, strict=True)
    head, relation, tail = (
        graph.entities.indices(heads),
        graph.relations.indices(relations),
        graph.entities.indices(tails),
    )
    new = (np.minimum.reduce([head, relation, tail]) >= 0) & (
        graph.adjacency.locate(2 * relation, head, tail) < 0
    )
    added = (
        head,
        relation,
        tail,
        np.array(truths),
        np.full(len(new), Split.TRAIN),
        np.full(len(new), NO_DOCUMENT),
    )
    columns = zip(vars(graph.facts).values(), added, strict=True)
    return replace(graph, facts=Facts(*(np.append(old, more[new]) for old, more in columns)))
