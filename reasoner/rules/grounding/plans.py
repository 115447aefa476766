"""From clauses to the steps of a search.

A search fills *slots* with entities. Slot 0 is the source, which is given, and slot 1 is the term
that is asked for. Each step follows a relation from a filled slot to another slot.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reasoner.graph import Ints, Mask
from reasoner.rules.clause import Clause, Term
from reasoner.rules.grounding.edges import Edges

SOURCE, GOAL, ROOT = 0, 1, 2

TEST = 0
"""Both slots are filled."""
LIST = 1
"""Try every edge, as when no later step branches."""
BRANCH = 2
"""Try every edge, or a spread of them at a hub."""
ANY = 3
"""Take the truest edge: nothing else depends on where it leads."""
SUBJECTS = 4
"""`LIST` the entities that a relation leaves, and take `ANY` of each one's edges, in one step."""


@dataclass(frozen=True, eq=False)
class Plans:
    steps: Ints
    """[plans, steps, 4] relation, slot left, slot reached, and one of the manners above."""
    lengths: Ints
    """[plans] 0 for a clause that names something that the graph lacks."""
    slots: Ints
    """[plans, slots] the entities that are known beforehand, else -1."""

    @classmethod
    def of(cls, clauses: Sequence[Clause], edges: Edges, backwards: bool = False) -> "Plans":
        """Plans that lead from each head's first term to its second, or the other way."""
        alike = defaultdict(list)
        for position, (head, body, context) in enumerate(clauses):
            terms = head.terms
            for literal in body:
                terms += (-1, *literal.terms)
            alike[context is None, *[t if type(t) is int else ~terms.index(t) - 1 for t in terms]].append(
                position
            )
        parts = []
        for positions in alike.values():
            ends = clauses[positions[0]].head.terms[:: -1 if backwards else 1]
            parts.append((positions, cls._alike([clauses[i] for i in positions], edges, ends, {})))

        steps = np.zeros(
            (len(clauses), max((part.steps.shape[1] for _, part in parts), default=1), 4), np.int32
        )
        slots = np.full(
            (len(clauses), max((part.slots.shape[1] for _, part in parts), default=1)), -1, np.int32
        )
        lengths = np.zeros(len(clauses), np.int32)
        for positions, part in parts:
            steps[positions, : part.steps.shape[1]] = part.steps
            slots[positions, : part.slots.shape[1]] = part.slots
            lengths[positions] = part.lengths
        return cls(steps, lengths, slots)

    @classmethod
    def witness(cls, clause: Clause, edges: Edges, known: Mapping[Term, int], wanted: Term) -> "Plans":
        """The plan that finds one more variable, with the head's first term as the source."""
        return cls._alike([clause], edges, (clause.head.terms[0], wanted), known)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, which: Ints) -> "Plans":
        return Plans(self.steps[which], self.lengths[which], self.slots[which])

    def unbounded(self, which: Mask) -> "Plans":
        """The same, except that some plans try every edge of a hub."""
        steps = self.steps.copy()
        steps[which[:, None] & (steps[..., 3] == BRANCH), 3] = LIST
        return Plans(steps, self.lengths, self.slots)

    def openings(self, edges: Edges) -> Ints:
        """[plans] a set of entities that holds every source from which a plan can succeed."""
        relation, left, reached, _ = self.steps[:, 0].T
        tested = np.where((left == ROOT) & (reached == SOURCE), relation, edges.everything)
        return np.where(left == SOURCE, relation + edges.subjects(0), tested)

    @classmethod
    def _alike(
        cls, clauses: Sequence[Clause], edges: Edges, ends: Sequence[Term], known: Mapping[Term, int]
    ) -> "Plans":
        """Clauses that differ only in their names are planned once. `ends` are terms of the first."""
        graph, first = edges.graph, clauses[0]
        slot_of: dict[Term | None, int] = {ends[0]: SOURCE, ends[1]: GOAL, None: ROOT}
        names: dict[int, Ints] = {}
        for place, literal in enumerate((first.head, *first.body)):
            for side, term in enumerate(literal.terms):
                slot = slot_of.setdefault(term, len(slot_of))
                if isinstance(term, str):
                    literals = (each.body[place - 1] if place else each.head for each in clauses)
                    names[slot] = graph.entities.indices(str(each.terms[side]) for each in literals)

        atoms: list[tuple[Ints, int, int]] = []
        for place, literal in enumerate(first.body):
            predicates = (each.body[place].predicate for each in clauses)
            if len(literal.terms) == 1:
                atoms.append((edges.of_types(predicates), ROOT, slot_of[literal.terms[0]]))
            else:
                atoms.append(
                    (
                        2 * graph.relations.indices(predicates),
                        slot_of[literal.terms[0]],
                        slot_of[literal.terms[1]],
                    )
                )
        contexts = [each.context for each in clauses if each.context]
        for side, term in enumerate(first.head.terms):
            if contexts:
                atoms.append((edges.of_contexts(each[side] for each in contexts), ROOT, slot_of[term]))
            elif not first.body:
                atoms.append((np.full(len(clauses), edges.everything), ROOT, slot_of[term]))

        given: dict[int, int | Ints] = {
            ROOT: edges.root,
            **{slot_of[term]: entity for term, entity in known.items()},
            **names,
        }
        slots = np.full((len(clauses), len(slot_of)), -1, np.int32)
        for slot, entities in given.items():
            slots[:, slot] = entities
        usable = np.min([*names.values(), *(relations for relations, _, _ in atoms)], axis=0) >= 0
        ordered = _ordered(atoms, {SOURCE, *given}, edges.subjects(0))
        steps = np.stack([np.stack(np.broadcast_arrays(*step), axis=1) for step in ordered], axis=1)
        return cls(steps.astype(np.int32), (usable * len(ordered)).astype(np.int32), slots)


def _ordered(
    waiting: list[tuple[Ints, int, int]], filled: set[int], subjects: int
) -> list[tuple[Ints, int, int, int]]:
    """Tests come as early as they can, and a set is listed only when no relation leads on."""
    steps: list[tuple[Ints, int, int, int]] = []
    while waiting:
        waiting.sort(
            key=lambda atom: (-len(filled.intersection(atom[1:])), atom[1] == ROOT, SOURCE not in atom[1:])
        )
        relation, left, reached = waiting[0]
        if left != ROOT and (reached == SOURCE or (reached in filled and left not in filled)):
            relation, left, reached = relation ^ 1, reached, left
        if left in filled:
            del waiting[0]
        elif reached == GOAL:
            relation, left = subjects + (relation ^ 1), ROOT
        else:
            relation, left, reached = subjects + relation, ROOT, left
        manner = TEST if reached in filled else LIST if waiting or reached == GOAL else ANY
        if manner == LIST:
            steps = [(*step[:3], BRANCH) if step[3] == LIST else step for step in steps]
        if manner == ANY and steps and steps[-1][2] == left and (steps[-1][0] == subjects + relation).all():
            steps[-1] = (*steps[-1][:3], SUBJECTS)
        else:
            steps.append((relation, left, reached, manner))
        filled.add(reached)
    return steps
