"""Which facts the drawing of a proof shows."""

from reasoner.logic.atoms import Step
from reasoner.logic.results.outline import grounds_of
from reasoner.logic.results.proofs import Proof


def drawn_facts(proof: Proof, negated: bool = False) -> dict[Step, str]:
    """The atoms, and the path of each one's strongest rule, with the kind of line for each."""
    kinds: dict[Step, str] = {}
    for part in proof.children:
        for fact, kind in drawn_facts(part, negated != (proof.op == "not")).items():
            kinds[fact] = kinds.get(fact, kind) if kind == "a rule's path" else kind
    if proof.op == "atom":
        path = next((each.path for each in proof.evidence if each.path), ())
        kinds |= dict.fromkeys(path, "a rule's path")
        fact = Step(str(proof.head), str(proof.relation), str(proof.tail), proof.truth)
        kinds[fact] = "negated" if negated else str(grounds_of(proof))
    return kinds
