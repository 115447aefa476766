"""`reasoner demo`: hide some true facts, learn from the rest, and find what was hidden."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import as_file, files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from reasoner.adapters.inputs import read_graph
from reasoner.api import Reasoner
from reasoner.cli.output import say, showing_progress, table, terminal
from reasoner.cli.rendering import proof_tree, show_answers, training_summary
from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import hold_out
from reasoner.grammar import parse, quote, resolve
from reasoner.graph import Graph, Split
from reasoner.logic.known import known_answers
from reasoner.logic.results.wording import Wording, status, truth_text

_QUESTIONS = {
    "Which countries border {}?": "?x : borders(?x, {})",
    "What do the neighbours of {} pay in?": "?x : borders(?c, {}) and pays_in(?c, ?x)",
    "Which capitals lie next door to {}, in a country that does not speak English?": (
        "?x : borders(?c, {}) and capital_of(?x, ?c) and not speaks(?c, English)"
    ),
}
_SUMMARY = (
    "?c, count(?x) as large, expected(?x), sum(?x.population) as people :\n"
    "  in_continent(?x, ?c) and ?x.population > 10e6 order by people desc"
)
_TOP = 8


def run_demo(workspace: Path | None, minutes: float) -> None:
    with as_file(files("reasoner") / "example") as folder:
        whole = read_graph(folder)
    if workspace is not None and workspace.exists():
        raise ReasonerError(f"{workspace} is already there: name a new folder for the demo")
    with TemporaryDirectory() as scratch, Reasoner.open(workspace or scratch) as kg:
        hidden = hold_out(whole, seed=0, share=0.1)
        split = np.where(hidden.states(whole.facts), Split.TEST, Split.TRAIN)
        kg.load(replace(whole, facts=replace(whole.facts, split=split)))
        _heading("1. Load a graph with holes in it")
        say(f"{len(whole.entities):,} countries, cities, languages and more, from GeoNames (CC BY 4.0).")
        say(
            f"Of its {whole.size:,} facts, {hidden.size:,} are hidden in the test split, which no query sees."
        )

        _heading("2. Train SpherE on the rest")
        with showing_progress() as progress:
            trained = kg.train(minutes=minutes, fuse=False, progress=progress)
        say(training_summary(trained))

        _heading("3. Mine the rules behind the graph")
        with showing_progress() as progress:
            rules = kg.mine(rounds=3, fuse=False, progress=progress)
        best = {rule.relation: rule for rule in reversed(list(rules))}.values()
        rows = (
            [f"{rule.confidence:.2f}", rule.support, rule]
            for rule in sorted(best, key=lambda each: -each.confidence)
        )
        terminal().print(
            table(["confidence", "support", "the best rule of each relation"], rows, numeric=[0, 1])
        )

        _heading("4. Fuse them, and ask")
        with showing_progress() as progress:
            fitted = kg.fuse(progress=progress)
        say(f"One probability now joins the model and the rules, fitted on {fitted.facts:,} held-out facts.")
        say("Each question is put for the next country where we find an answer that the stored facts miss.")
        countries = whole.members("Country").nonzero()[0].tolist()
        names = iter(sorted(map(whole.entities.name, countries)))
        for question, pattern in _QUESTIONS.items():
            _show_a_find(kg, whole, question, pattern, names)
        hits = kg.bench_links().results["by fact"].metrics.hits_at_3
        say(f"\nThose were picked to show. Of all the hidden facts, {hits:.0%} rank in the top 3.")

        _heading("5. Filter, count and sort")
        say(_SUMMARY, "cyan")
        show_answers(kg.ask(_SUMMARY), kg.graph, top=0)

    _heading("Next")
    kept = "geo" if workspace is None else shlex.quote(str(workspace))
    if workspace is None:
        say("Keep a workspace to explore:  reasoner demo -w geo")
    say(f"Explore it at a prompt:       reasoner console -w {kept}")
    say(f"Explore it in your browser:   reasoner serve -w {kept}")


def _heading(text: str) -> None:
    say(f"\n{text}", "bold underline")


def _show_a_find(kg: Reasoner, whole: Graph, question: str, pattern: str, countries: Iterator[str]) -> None:
    for name in countries:
        query = pattern.format(quote(name))
        true = {whole.entities.ids[each] for (each,) in known_answers(resolve(parse(query), whole), whole)}
        if not 3 <= len(true) < _TOP:
            continue
        answers = kg.ask(query, top=len(true) + 1)
        predicted = [answer for answer in answers if not answer.known]
        if predicted and predicted[0].ids[0] in true:
            say(f"\n{question.format(name)}", "bold")
            say(query, "cyan")
            wording, threatened = Wording(kg.graph), any(each.threat for each in answers)
            headers = ["answer", "score", "status", "true?", *["threatened by"] * threatened]
            rows = (
                [
                    each.names[0],
                    truth_text(each.score),
                    status(each),
                    "yes" if each.ids[0] in true else "no",
                    *[wording.threat(each)] * threatened,
                ]
                for each in answers
            )
            terminal().print(table(headers, rows, numeric=[1]))
            say()
            terminal().print(proof_tree(predicted[0], kg.graph))
            return
    say(f"\n{question.format('a country')}  No hidden answer came first: train for longer.")
