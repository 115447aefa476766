"""How fast queries and commands answer.

    python benchmarks/speed.py WORKSPACE [queries] [commands] [completion]

The workspace needs a model named sphere. Run this on an otherwise idle machine.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from reasoner import Reasoner
from reasoner.cli.console.completion import QueryCompleter
from reasoner.evaluation.sampling import Sampler, query_of
from reasoner.grammar import quote, unparse
from reasoner.graph import VISIBLE, GraphBuilder
from reasoner.workspace.predictors import PredictorOptions

QUERIES = 25


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def walks(kg: Reasoner, shape: str) -> list[str]:
    """Queries drawn by random walks."""
    earlier = kg.graph.up_to(VISIBLE)
    return [unparse(query_of(case, earlier)) for case in Sampler(earlier, kg.graph).sample(shape, QUERIES)]


def queries(kg: Reasoner) -> None:
    texts = {shape: walks(kg, shape) for shape in ("1p", "2i", "3i", "2u", "2in", "2p", "3p", "3c")}
    texts["two variables"] = [text.replace("?x : exists ?v1 .", "?v1, ?x :") for text in texts["2p"]]
    for use in ("sphere", *kg.info().fusions):
        for text in (text for listed in texts.values() for text in listed):
            kg.ask(text, use=use)  # Compiles the rules of each relation, which is part of loading them.
        tensor = kg._snapshots.take().predictor(PredictorOptions(use)).atoms
        for shape, listed in texts.items():
            times = []
            for text in listed:
                tensor.__init__(tensor.graph, tensor.estimator)  # Empties its caches.
                times.append(seconds(partial(kg.ask, text, use=use)))
            print(f"{use}, {shape}: median {1000 * median(times):.1f} ms, worst {1000 * max(times):.0f} ms")


def commands(kg: Reasoner) -> None:
    program, facts = [sys.executable, "-P", "-m", "reasoner"], kg.graph.facts
    relation, head = kg.graph.relations.ids[facts.relation[0]], kg.graph.entities.ids[facts.head[0]]
    query = f"?x : {quote(relation)}({quote(head)}, ?x)"
    took = seconds(lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True), 5)
    print(f'python -c "import torch": {took:.2f} s')
    for arguments in (
        ["--help"],
        ["ask", "--known", "-w", kg.path, query],
        *(["ask", f"--use={use}", "-w", kg.path, query] for use in ("sphere", *kg.info().fusions)),
    ):
        took = seconds(
            lambda each=arguments: subprocess.run([*program, *each], check=True, capture_output=True), 5
        )
        print(f"reasoner {' '.join(map(str, arguments[:2]))}: {took:.2f} s")


def completion(_: Reasoner) -> None:
    builder = GraphBuilder()
    for each in range(1_000_000):
        builder.add_entity(f"Q{each}", f"entity {each * 7919 % 1_000_003:x}")
    completer = QueryCompleter(builder.build(), [])

    def complete() -> None:
        assert completer.get_completions(Document('?x : r(?x, "entity a'), CompleteEvent())

    print(f"a million names: sorted in {seconds(complete):.1f} s, then {1000 * seconds(complete, 51):.2f} ms")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (queries, commands, completion)}
    with Reasoner.open(sys.argv[1], device="cpu") as opened:
        for name in sys.argv[2:] or parts:
            parts[name](opened)
