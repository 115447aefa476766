"""What `score` and `doubt` found, for people."""

from reasoner.cli.output import plain, say, table, terminal
from reasoner.logic.results.scores import ScoredFacts
from reasoner.logic.results.wording import truth_text


def show_scores(found: ScoredFacts, *, explain: bool = False) -> None:
    """With `explain`, each fact has the strongest rule behind it."""
    if not found:
        return say("No facts.")
    rows = [
        [
            *fact.names,
            truth_text(fact.score),
            "stored" if fact.known else "",
            *(plain(each, "dim") for each in row[-1:] if explain),
        ]
        for fact, row in zip(found, found.to_table(explain=explain)[1], strict=True)
    ]
    headers = ["head", "relation", "tail", "score", "", *["rule"] * explain]
    return terminal().print(table(headers, rows, numeric=[3]))
