"""How fast SpherE scores, and how fast queries and commands answer.

    python benchmarks/speed.py WORKSPACE [scoring] [queries] [commands] [completion]

The workspace needs a model named sphere. Run this on an otherwise idle machine.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from reasoner import Reasoner
from reasoner.cli.console.completion import QueryCompleter
from reasoner.evaluation.sampling import Sampler, query_of
from reasoner.grammar import quote, unparse
from reasoner.graph import VISIBLE, GraphBuilder
from reasoner.workspace.model_file import read_model
from reasoner.workspace.options import Source

QUERIES = 40


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


@torch.no_grad()
def scoring(kg: Reasoner) -> None:
    saved = read_model(kg.path / "models" / "sphere.safetensors")
    model, scorer = saved.module, saved.scorer(torch.device("cpu"))
    heads, relations = torch.randint(model.num_nodes, (128,)), torch.randint(model.num_relations, (128,))
    targets = model.embed(torch.arange(model.num_nodes))

    def plain(rows: int) -> torch.Tensor:
        query = model.project(model.embed(heads[:rows]), relations[:rows])
        return model.recipe.margin - model.distance([part[:, None] for part in query], targets)

    torch.testing.assert_close(scorer.scores(heads, relations)[:4], plain(4), rtol=1e-4, atol=1e-3)
    fused = 128 / seconds(lambda: scorer.scores(heads, relations), 31)
    print(f"fused: {fused:,.0f} rows a second, on {torch.get_num_threads()} threads")
    for rows in (1, 16):
        rate = rows / seconds(lambda rows=rows: plain(rows), 5)
        print(f"plain, {rows} at a time: {rate:,.1f} rows a second; fused is {fused / rate:.0f} times that")


def walks(kg: Reasoner, shape: str) -> list[str]:
    """Queries drawn by random walks."""
    earlier = kg.graph.up_to(VISIBLE)
    return [unparse(query_of(case, earlier)) for case in Sampler(earlier, kg.graph).sample(shape, QUERIES)]


def queries(kg: Reasoner) -> None:
    texts = {shape: walks(kg, shape) for shape in ("1p", "2i", "3i", "2u", "2in", "2p", "3p", "3c")}
    texts["two variables"] = [text.replace("?x : exists ?v1 .", "?v1, ?x :") for text in texts["2p"]]
    kg.ask(texts["3p"][0], use="sphere")
    tensor = kg._sources.open(Source("sphere"), kg._visible()).atoms
    for shape, listed in texts.items():
        times = []
        for text in listed:
            tensor.__init__(tensor.graph, tensor.predictor)  # Empties its caches.
            times.append(seconds(lambda text=text: kg.ask(text, use="sphere")))
        print(f"{shape}, cold: median {1000 * median(times):.1f} ms, worst {1000 * max(times):.0f} ms")


def commands(kg: Reasoner) -> None:
    program, facts = Path(sys.executable).parent / "reasoner", kg.graph.facts
    relation, head = kg.graph.relations.ids[facts.relation[0]], kg.graph.entities.ids[facts.head[0]]
    query = f"?x : {quote(relation)}({quote(head)}, ?x)"
    for arguments in (
        ["--help"],
        ["ask", "--known", "-w", kg.path, query],
        ["ask", "--use", "sphere", "-w", kg.path, query],
    ):
        took = seconds(
            lambda each=arguments: subprocess.run([program, *each], check=True, capture_output=True), 5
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
    parts = {part.__name__: part for part in (scoring, queries, commands, completion)}
    with Reasoner.open(sys.argv[1], device="cpu") as opened:
        for name in sys.argv[2:] or parts:
            parts[name](opened)
