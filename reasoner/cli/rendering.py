"""Answers, predictions and proofs, as people read them."""

from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text
from rich.tree import Tree

from reasoner.cli.output import note, plain, say, table, terminal
from reasoner.graph import Graph
from reasoner.logic.atoms import Evidence
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.results.predictions import Predictions
from reasoner.logic.results.proofs import Proof
from reasoner.logic.results.wording import Wording, truth_text

if TYPE_CHECKING:
    from reasoner.pipelines.training import Trained

_RULES_SHOWN = 2  # For one fact. JSON has the rest.


def show_answers(answers: Answers, graph: Graph, *, explain: bool = False) -> None:
    if not answers.variables:
        say(f"Yes: {truth_text(answers[0].score)}, {_status(answers[0]).plain}." if answers else "No.")
    elif answers:
        terminal().print(_answer_table(answers))
    else:
        say("No answers.")
    if explain:
        for place, answer in enumerate(answers, 1):
            say()
            terminal().print(proof_tree(answer, graph, f"{place}. " if answers.variables else ""))
    if not answers.exact:
        note(f"A deeper search could change this list ({'; '.join(answers.cuts)}).")


def show_predictions(found: Predictions, graph: Graph, *, explain: bool = False) -> None:
    if not found:
        say("No predictions.")
    elif explain:
        tree = Tree("", guide_style="dim", hide_root=True)
        for each in found:
            _grow(tree, each.proof, Wording(graph))
        terminal().print(tree)
    else:
        rows = (
            [place, *each.names, truth_text(each.score), plain(_reason(each.evidence), "dim")]
            for place, each in enumerate(found, 1)
        )
        terminal().print(table(["#", "head", "relation", "tail", "score", "reason"], rows, numeric=[0, 4]))


def show_why_not(answer: Answer, graph: Graph) -> None:
    terminal().print(proof_tree(answer, graph))
    weakest = answer.proof.weakest_link()
    if answer.score == 1:
        say("Nothing holds it back.")
    else:
        against = "The strongest evidence against it" if answer.proof.negates(weakest) else "The weakest link"
        say(f"{against}: {Wording(graph).claim(weakest)}, at {truth_text(weakest.truth)}.")


def training_summary(trained: "Trained") -> str:
    held_out = f", with {trained.held_out:,} more held out" if trained.held_out else ""
    ending = "" if trained.finished else " It was interrupted: --resume goes on."
    if trained.fused:
        ending = f" Queries use the fusion of {', '.join(trained.fused)} and the graph's structure."
    return (
        f"Saved {trained.name}: validation MRR {trained.mrr:.3f} after {trained.steps:,} steps in "
        f"{trained.seconds:.0f} s, from {trained.facts:,} facts of the train split{held_out}.{ending}"
    )


def proof_tree(answer: Answer, graph: Graph, prefix: str = "") -> RenderableType:
    title = plain(prefix + (", ".join(answer.names) or "Proof"), "bold")
    tree = Tree(Text("  ").join([title, Text(truth_text(answer.score)), _status(answer)]), guide_style="dim")
    _grow(tree, answer.proof, Wording(graph))
    return tree


def _answer_table(answers: Answers) -> RenderableType:
    labelled = any(answer.ids != answer.names for answer in answers)
    headers = ["#", *(f"?{name}" for name in answers.variables), "score", "status", *["id"] * labelled]
    rows = (
        [
            place,
            *answer.names,
            truth_text(answer.score),
            _status(answer),
            *[plain(", ".join(answer.ids), "dim")] * labelled,
        ]
        for place, answer in enumerate(answers, 1)
    )
    return table(headers, rows, numeric=[0, len(answers.variables) + 1])


def _grow(parent: Tree, proof: Proof, wording: Wording) -> None:
    label = plain(wording.claim(proof)) + Text("  " + truth_text(proof.truth), "cyan")
    if proof.op == "atom":
        label += Text("  ") + _grounds(proof)
    node = parent.add(label)
    for reason in [each for each in proof.evidence if each.source == "rule"][:_RULES_SHOWN]:
        rule = node.add(plain(f"by {reason.rule}", "magenta"))
        for step in reason.path:
            rule.add(
                plain(wording.fact(step.head, step.relation, step.tail))
                + Text("  " + truth_text(step.truth), "cyan")
            )
    for child in proof.children:
        _grow(node, child, wording)


def _grounds(atom: Proof) -> Text:
    if atom.stored:
        return Text("stored", "green")
    names = dict.fromkeys(map(_predictor, atom.evidence))
    return plain(f"predicted by {' and '.join(names)}", "yellow") if names else Text("not stored", "red")


def _reason(evidence: tuple[Evidence, ...]) -> str:
    return next((each.rule for each in evidence if each.rule), " and ".join(map(_predictor, evidence)))


def _predictor(evidence: Evidence) -> str:
    return evidence.model or "rules"


def _status(answer: Answer) -> Text:
    return (
        Text("known", "green")
        if answer.known
        else Text("predicted" if answer.score else "no answer", "yellow")
    )
