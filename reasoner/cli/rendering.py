"""Answers, predictions and proofs, as people read them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text
from rich.tree import Tree

from reasoner.cli.output import note, plain, say, table, terminal
from reasoner.graph import Graph
from reasoner.logic.atoms import Evidence
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.results.outline import Line, hindrance, outline, predictors
from reasoner.logic.results.predictions import Predictions
from reasoner.logic.results.wording import Wording, status, title, truth_text, value_texts, verdict

if TYPE_CHECKING:
    from reasoner.grammar.definitions import Definition
    from reasoner.pipelines.curriculum import Trained

_COLOURS = {"stored": "green", "in no steps": "green", "predicted": "yellow"}


def show_answers(
    answers: Answers, graph: Graph, top: int, *, explain: bool = False, console: bool = False
) -> None:
    """With `console`, advice names the console's commands in place of flags."""
    wording = Wording(graph)
    if not answers.columns:
        say(verdict(answers))
        if answers and answers[0].threat:
            say(f"It is threatened by the prediction {wording.threat(answers[0])}.")
    elif answers:
        terminal().print(_answer_table(answers, wording))
    else:
        say("No answers." if answers.exact else "No answers were found.")
    if explain:
        for place, answer in enumerate(answers, 1):
            say()
            terminal().print(proof_tree(answer, graph, f"{place}. " if answers.columns else ""))
    for omitted in filter(None, (_omitted(answers, top, console), _known_only(answers, console))):
        say(omitted, "dim")
    _note_cuts(answers)


def note_omissions(answers: Answers, top: int) -> None:
    """Say on standard error what the rows on standard output cannot."""
    for omitted in filter(None, (_omitted(answers, top, console=False), _known_only(answers, console=False))):
        note(omitted)
    _note_cuts(answers)


def show_predictions(found: Predictions, graph: Graph, *, explain: bool = False) -> None:
    if not found:
        say("No predictions.")
    elif explain:
        tree = Tree("", guide_style="dim", hide_root=True)
        for each in found:
            _grow(tree, outline(each.proof, Wording(graph)))
        terminal().print(tree)
    else:
        rows = (
            [place, *each.names, truth_text(each.score), plain(_reason(each.evidence), "dim")]
            for place, each in enumerate(found, 1)
        )
        terminal().print(table(["#", "head", "relation", "tail", "score", "reason"], rows, numeric=[0, 4]))


def show_definitions(saved: Sequence["Definition"]) -> None:
    rows = [[each.name, "constraint" if each.forbidden else "definition", each.query] for each in saved]
    terminal().print(table(["name", "kind", "query"], rows) if rows else "Nothing is defined.")


def show_why_not(answer: Answer, graph: Graph) -> None:
    terminal().print(proof_tree(answer, graph))
    say(hindrance(answer, Wording(graph)))
    lower, upper = map(truth_text, answer.bounds)
    if lower != upper:
        note(f"A deeper search could give it any score from {lower} to {upper}.")


def training_summary(trained: "Trained") -> str:
    held_out = f", with {trained.held_out:,} more held out" if trained.held_out else ""
    ending = f" Its scores are {trained.calibration}."
    ending += "" if trained.finished else " It was interrupted: --resume goes on."
    if trained.fused:
        ending = f" Queries use the fusion of {', '.join(trained.fused)} and the graph's structure."
    ending += " It is far from converged." * (trained.undertrained and trained.finished)
    own = f"{trained.facts:,} facts of the train split{held_out}" * bool(trained.facts)
    return (
        f"Saved {trained.name}: validation MRR {trained.mrr:.3f} after {trained.steps:,} steps in "
        f"{trained.seconds:.0f} s, from {' and '.join(filter(None, (trained.pretraining, own)))}.{ending}"
    )


def proof_tree(answer: Answer, graph: Graph, prefix: str = "") -> RenderableType:
    heading = plain(prefix + (title(answer) or "Proof"), "bold")
    tree = Tree(
        Text("  ").join([heading, Text(truth_text(answer.score)), _status(answer)]), guide_style="dim"
    )
    _grow(tree, outline(answer.proof, Wording(graph)))
    return tree


def _omitted(answers: Answers, top: int, console: bool) -> str:
    if answers.more_known and not answers.columns:
        return "It does hold on the stored facts alone."
    if answers.more_known and not answers.known_only:
        how = "/known on with /top 0" if console else "--known --top 0"
        return f"There are more known answers: {how} lists them all."
    if answers.more and len(answers) == top:
        return f"There are more answers: {'/' if console else '--'}top 0 lists them all."
    return "There are more answers, beyond the limits of the search." if answers.more else ""


def _known_only(answers: Answers, console: bool) -> str:
    how = "/min" if console else "--min-score"
    apart = ", but for expected" if answers and answers[0].value_bounds else ""
    return f"This uses known answers only{apart}: {how} 0.5 admits likely ones too." * answers.known_only


def _note_cuts(answers: Answers) -> None:
    if not answers.exact:
        result = "list" if answers.columns else "verdict"
        note(f"A deeper search could change this {result} ({'; '.join(answers.cuts)}).")


def _answer_table(answers: Answers, wording: Wording) -> RenderableType:
    labelled = any(answer.ids != answer.names for answer in answers)
    threatened, scored = any(answer.threat for answer in answers), not answers.known_only
    headers = ["#", *answers.columns, *["score", "status"] * scored, *["id"] * labelled]
    headers += ["threatened by"] * threatened
    rows = (
        [
            place,
            *_cells(answer, answers.columns),
            *[truth_text(answer.score), _status(answer)] * scored,
            *[plain(", ".join(answer.ids), "dim")] * labelled,
            *[plain(wording.threat(answer), "yellow")] * threatened,
        ]
        for place, answer in enumerate(answers, 1)
    )
    kinds = [{type(answer.values.get(name)) for answer in answers} for name in answers.columns]
    numbers = [place for place, each in enumerate(kinds, 1) if each & {int, float}]
    return table(headers, rows, numeric=[0, *numbers, *[len(answers.columns) + 1] * scored])


def _cells(answer: Answer, columns: Sequence[str]) -> list[str]:
    names, texts = iter(answer.names), value_texts(answer)
    return [texts[column] if column in texts else next(names) for column in columns]


def _grow(parent: Tree, line: Line) -> None:
    if line.kind == "omission":
        label = plain(f"{line.text}, which --json lists", "dim")
    elif line.truth is None:
        label = plain(line.text, "magenta")
    else:
        label = plain(line.text) + Text("  " + truth_text(line.truth), "cyan")
    if line.grounds:
        label += Text("  ") + plain(line.basis, _COLOURS.get(line.grounds, "red"))
    node = parent.add(label)
    for child in line.children:
        _grow(node, child)


def _reason(evidence: tuple[Evidence, ...]) -> str:
    return next((each.rule for each in evidence if each.rule), " and ".join(predictors(evidence)))


def _status(answer: Answer) -> Text:
    return Text(status(answer), "green" if answer.known else "yellow")
