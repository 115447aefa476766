"""What the console's commands do."""

import json
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from typer.core import TyperGroup

from reasoner.api import Reasoner
from reasoner.api.querying import TIMEOUT
from reasoner.cli.console.schema import (
    entity_table,
    meaning_table,
    property_table,
    relation_table,
    type_table,
)
from reasoner.cli.console.shell import DEFINE, SHARED, run_shared
from reasoner.cli.output import plain, say, table, terminal
from reasoner.cli.rendering import proof_tree, show_answers, show_definitions, show_why_not
from reasoner.errors import ReasonerError
from reasoner.grammar.parser import ends_early
from reasoner.graph import VISIBLE
from reasoner.logic.results.answers import Answer
from reasoner.logic.tnorms import TNorm
from reasoner.pipelines.exploring.finding import NoTextError, named_like
from reasoner.pipelines.exploring.schema import schema_of

if TYPE_CHECKING:
    from reasoner.rules import Rule

_NAME = re.compile(r'"(?:[^"\\]|\\.)*"|[^,\s][^,]*')
_DEFINITION = re.compile(r"(\w+)\s*(?:=\s*)?(.*)", re.DOTALL)
_DECIMAL = re.compile(r"[0-9]*\.?[0-9]+")
_Item = TypeVar("_Item")
_Action = Callable[["Session", str], None]


@dataclass(frozen=True)
class Command:
    arguments: str
    action: _Action


COMMANDS: dict[str, Command] = {}


def _command(arguments: str = "") -> Callable[[_Action], _Action]:
    """Make a method the command of its name. Its docstring is its help."""

    def register(action: _Action) -> _Action:
        COMMANDS["/" + action.__name__.strip("_")] = Command(arguments, action)
        return action

    return register


def is_unfinished(entry: str) -> bool:
    """Whether an entry stops in the middle of a query, so that the next line continues it."""
    typed = DEFINE.fullmatch(entry.lstrip())
    query = typed[2] if typed else re.sub(r"^\s*/(plan|cypher|let\s+\w+\s*=?)", "", entry)
    return bool(query.strip()) and ends_early(query)


class Session:
    def __init__(self, kg: Reasoner, use: str | None, shell: TyperGroup):
        self.ended, self._shell = False, shell
        self._named: list[str] = []
        self._kg, self._predictor = kg, kg.warm_up(use)
        self._count, self._norm, self._seconds, self._only_known = 10, TNorm.PRODUCT, TIMEOUT, False
        self._least: float | None = None
        self._query = ""
        self._answers: Sequence[Answer] = ()
        self._listed: Sequence[Rule] = ()

    @property
    def defined(self) -> list[str]:
        return [*self._named, *(each.name for each in self._kg.definitions() if not each.forbidden)]

    def greet(self) -> None:
        info = self._kg.info()
        predicting = (
            "nothing predicts yet" if self._predictor == "facts" else f"predictions by {self._predictor}"
        )
        say(f"{info.entities:,} entities, {info.relations:,} relations, {info.facts:,} facts; {predicting}.")
        say("Type a query, or /help. Tab completes, Ctrl-C cancels, Ctrl-D leaves.", "dim")

    def cancelled(self) -> None:
        say("\nCancelled.", "yellow")

    def run(self, entry: str) -> None:
        word, *rest = entry.split(maxsplit=1) or [""]
        if word.lower() in COMMANDS:
            COMMANDS[word.lower()].action(self, "".join(rest).strip())
        elif word.lower() in SHARED:
            run_shared(entry.strip(), self._shell, self._kg, self._predictor)
        elif word.startswith("/"):
            raise ReasonerError(f"{word} is not a command: /help lists them")
        elif word:
            self._ask(entry.strip())

    def _ask(self, query: str) -> None:
        started = time.monotonic()
        answers = self._kg.ask(
            query,
            top=self._count,
            known=self._only_known,
            tnorm=self._norm,
            use=self._predictor,
            timeout=self._seconds,
            min_score=self._least,
        )
        self._query, self._answers = query, answers
        show_answers(answers, self._kg.graph, self._count, console=True)
        if terminal().is_terminal:
            say(f"{1000 * (time.monotonic() - started):,.0f} ms", "dim")

    @_command("[N]")
    def _explain(self, number: str) -> None:
        """Prove answer N of the last query."""
        terminal().print(proof_tree(_nth(self._answers, number or "1", "answer"), self._kg.graph))

    @_command("NAME[, NAME]")
    def _whynot(self, names: str) -> None:
        """Show what holds an entity back in the last query."""
        use = "facts" if self._only_known else self._predictor
        answer = self._kg.why_not(
            self._or_last(""),
            *map(_unquoted, _NAME.findall(names)),
            tnorm=self._norm,
            use=use,
            timeout=self._seconds,
        )
        show_why_not(answer, self._kg.graph)

    @_command("N IMAGE")
    def _draw(self, arguments: str) -> None:
        """Draw the proof of answer N, as PNG, SVG or PDF."""
        number, _, path = arguments.partition(" ")
        self._kg.draw_proof(_nth(self._answers, number, "answer"), path := _unquoted(path) or "proof.png")
        say(f"Wrote {path}")

    @_command("[QUERY]")
    def _plan(self, query: str) -> None:
        """Show how a query, or the last one, is evaluated."""
        say(self._kg.plan(self._or_last(query), timeout=self._seconds))

    @_command("[QUERY]")
    def _cypher(self, query: str) -> None:
        """Show the Cypher for its known answers."""
        say(self._kg.cypher(self._or_last(query)))

    @_command("NAME = QUERY")
    def _let(self, definition: str) -> None:
        """Name a query, for later ones to use as a predicate."""
        if not (parts := _DEFINITION.fullmatch(definition)):
            raise ReasonerError("write /let NAME = QUERY, or /let NAME to name the last query")
        self._kg.define(parts[1], self._or_last(parts[2]))
        self._named.append(parts[1])
        say(f"Defined {parts[1]}.")

    @_command("[RELATION]")
    def _rules(self, relation: str) -> None:
        """List the best mined rules, of one relation or of all."""
        rules = self._kg.rules(self._predictor if self._predictor in self._kg.info().rules else None)
        self._listed = list(rules.filter(relation=_unquoted(relation) or None))[: self._count or None]
        rows = (
            [place, f"{rule.confidence:.3f}", rule.support, rule]
            for place, rule in enumerate(self._listed, 1)
        )
        terminal().print(table(["#", "confidence", "support", "rule"], rows, numeric=range(3)))

    @_command("N")
    def _rule(self, number: str) -> None:
        """Ask the body of listed rule N as a query."""
        query = _nth(self._listed, number, "rule").query()
        say(query, "bold")
        self._ask(query)

    @_command()
    def _schema(self, _: str) -> None:
        """List the relations, the types, the properties with their types and ranges, and the definitions."""
        schema = schema_of(self._kg.graph.up_to(VISIBLE))
        terminal().print(relation_table(schema))
        for rows, has_any in (type_table, schema.types), (property_table, schema.properties):
            if has_any:
                say()
                terminal().print(rows(schema))
        if saved := self._kg.definitions():
            say()
            show_definitions(saved)

    @_command("TEXT")
    def _find(self, text: str) -> None:
        """Find entities by a part of their name or, after `fuse --text`, by meaning."""
        if not text:
            raise ReasonerError("write /find and a part of a name")
        graph, text, count = self._kg.graph, _unquoted(text), self._count or 100
        terminal().print(entity_table(named_like(graph.up_to(VISIBLE), text, count)))
        if not graph.entities.containing(text):
            with suppress(NoTextError):
                terminal().print(meaning_table(graph, self._kg.similar(text, top=count)))

    @_command("N")
    def _top(self, count: str) -> None:
        """Give N answers; 0 gives all."""
        if not re.fullmatch(r"[0-9]{1,9}", count):
            raise ReasonerError("write /top and a whole number")
        self._count = int(count)

    @_command("product|godel|lukasiewicz")
    def _tnorm(self, name: str) -> None:
        """Choose the fuzzy 'and'."""
        self._norm = TNorm.parse(name)

    @_command("NAME")
    def _use(self, name: str) -> None:
        """Predict with another model or rule set, or with 'facts' alone."""
        self._predictor = self._kg.warm_up(name or None)
        say(f"Using {self._predictor}.")

    @_command("on|off")
    def _known(self, state: str) -> None:
        """Give only what the stored facts prove."""
        if state.lower() not in ("on", "off"):
            raise ReasonerError("write /known on or /known off")
        self._only_known = state.lower() == "on"

    @_command("SCORE|off")
    def _min(self, score: str) -> None:
        """Keep answers from this score up. Aggregates and 'order by' then admit predicted ones."""
        if score.lower() != "off" and not (_DECIMAL.fullmatch(score) and float(score) <= 1):
            raise ReasonerError("write /min and a score from 0 to 1, or /min off")
        self._least = None if score.lower() == "off" else float(score)

    @_command("SECONDS")
    def _timeout(self, seconds: str) -> None:
        """Give the best answers so far after this long."""
        if not _DECIMAL.fullmatch(seconds) or not float(seconds):
            raise ReasonerError("write /timeout and a number of seconds above 0")
        self._seconds = float(seconds)

    @_command()
    def _help(self, _: str) -> None:
        """Show this."""
        say("A query is its answer variables, a colon and a formula, and may run over several lines:")
        say("  ?x : Person(?x) and knows(?x, ?y) and not exists ?m . directed(?x, ?m)", "bold")
        say("  ?x, count(?m) as n : directed(?x, ?m) and ?m.year >= 2000 order by n desc\n", "bold")
        rows = (
            [plain(f"{name} {each.arguments}", "bold"), each.action.__doc__]
            for name, each in COMMANDS.items()
        )
        terminal().print(table(["command", "what it does"], rows))
        say("\nThese take the arguments that they take in the shell, which --help lists:")
        terminal().print(
            table(["command", "what it does"], ([plain(name, "bold"), it] for name, it in SHARED.items()))
        )

    @_command()
    def _quit(self, _: str) -> None:
        """Leave."""
        self.ended = True

    def _or_last(self, query: str) -> str:
        if not query and not self._query:
            raise ReasonerError("ask a query first")
        return query or self._query


def _nth(items: Sequence[_Item], number: str, kind: str) -> _Item:
    if not items:
        raise ReasonerError(f"no {kind} has been listed yet")
    if not re.fullmatch(r"[0-9]{1,9}", number) or not 1 <= int(number) <= len(items):
        raise ReasonerError(f"give the {kind}'s number, from 1 to {len(items)}")
    return items[int(number) - 1]


def _unquoted(name: str) -> str:
    """A name as typed, which here needs quotes only if it holds a comma."""
    name = name.strip()
    try:
        return str(json.loads(name)) if name.startswith('"') else name
    except ValueError:
        raise ReasonerError(f"{name} is not a valid quoted name") from None
