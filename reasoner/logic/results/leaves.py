"""The proofs of leaves: stored and predicted facts, comparisons, and the derivations of derived facts."""

from dataclasses import replace

from reasoner.grammar.expression import Aggregate, Constant, Term, inputs
from reasoner.grammar.formula import (
    Compare,
    Equal,
    Formula,
    HasType,
    Leaf,
    Not,
    free_variables,
    leaves,
    substituted,
    terms,
)
from reasoner.grammar.printing import heading, unparse
from reasoner.graph import Graph, directed
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.ledger import Premises
from reasoner.logic.recursion.predicates import Predicates
from reasoner.logic.recursion.steps import Hop
from reasoner.logic.results.proofs import Proof
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator
from reasoner.runtime.supervision import checkpoint


def prove_leaf(leaf: Leaf, truth: float, row: Bindings, backwards: bool, atoms: Predicates) -> Proof:
    """In one row of bindings. `backwards` tells whether an atom was read from its tail."""
    checkpoint()
    graph = atoms.graph
    if isinstance(leaf, Compare):
        return prove_comparison(leaf, Evaluator(graph), row)
    entities = [row.entities(term, graph).item() for term in terms(leaf)]
    head, tail = (*(graph.entities.ids[each] for each in entities), None)[:2]
    if isinstance(leaf, Equal):
        return Proof("equal", truth, head=head, relation="!=" if leaf.negated else "=", tail=tail)
    reading = Reading.of(leaf, backwards)
    source, target = (0, *entities)[-2:][:: -1 if backwards else 1]
    proof = Proof("type", truth, head=head, relation=reading.name, tail=tail)
    if atoms.program.derives(leaf):
        premises = tuple(_prove_premise(each, atoms) for each in atoms.premises(reading, source, target))
        return replace(proof, op="derived", children=premises, repeat=str(reading.repeat or ""))
    if isinstance(leaf, HasType):
        return proof
    relation = directed(graph.relations.index(reading.name), backwards)
    return replace(proof, op="atom", evidence=atoms.evidence(relation, source, target))


def prove_comparison(test: Compare, evaluator: Evaluator, row: Bindings) -> Proof:
    """The proof of a comparison in one row, with the values that it saw."""
    read = list(inputs(test.left, test.right))
    is_of_groups = any(isinstance(each, Aggregate) for each in read)
    text = unparse(test) if is_of_groups else _in_words(test, row, evaluator.graph)
    seen = {heading(each): evaluator.values(each, row)[0] for each in read}
    return Proof("compare", float(evaluator.holds(test, row)[0]), comparison=text, values=seen)


def _prove_premise(premise: Premises, atoms: Predicates) -> Proof:
    step, row, truth = premise.step, premise.rows, float(premise.truths[0])
    if isinstance(step.literal, Not):
        against = tuple(_prove_premise(each, atoms) for each in atoms.against(premise))
        if len(against) > 1:
            against = (Proof("and", (1 - truth) / atoms.negation_scale, against),)
        return Proof("not", truth, against, formula=_in_words(step.literal, row, atoms.graph))
    return prove_leaf(step.literal, truth, row, isinstance(step, Hop) and step.reading.backwards, atoms)


def _in_words(formula: Formula, row: Bindings, graph: Graph) -> str:
    """With the names of the entities in place of the bound terms."""
    named = {term for leaf in leaves(formula) for term in terms(leaf) if isinstance(term, Constant)}
    bound: list[Term] = [*named, *free_variables(formula)]
    names = {term: Constant(graph.entities.name(row.entities(term, graph).item())) for term in bound}
    return unparse(substituted(formula, names))
