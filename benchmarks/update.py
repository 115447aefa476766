"""How near `reasoner update` comes to training again, and how long it takes.

    python benchmarks/update.py DATA FOLDER [--split valid]

DATA is a data set with three splits, such as FB15k-237. One entity in a hundred is held back, with all its
facts. Predictors are made without those; the rest is loaded, and `update` runs from the shell. The same
predictors are made from all the facts too. FOLDER keeps both trainings, which a second run uses again.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from reasoner import Reasoner, read_graph
from reasoner.evaluation.links import evaluate_links
from reasoner.graph import Graph, Mask, Split
from reasoner.workspace.predictors import PredictorOptions

STEPS, ROUNDS, FUSING_MINUTES = 4_000, 2, 2
OTHER_QUERIES = 3_000
FUSIONS = {"default": ["sphere"], "with-rules": ["sphere", "rules"]}


def about_new(graph: Graph) -> Mask:
    """Which facts name one of the entities that are held back."""
    new = np.random.default_rng(0).choice(sorted(graph.entities), len(graph.entities) // 100, replace=False)
    return np.isin([graph.facts.head, graph.facts.tail], graph.entities.indices(new.tolist())).any(0)


def rows(graph: Graph) -> list[tuple[str, str, str, float, str]]:
    facts, entities, relations = graph.facts, graph.entities.ids, graph.relations.ids
    columns = zip(facts.head, facts.relation, facts.tail, facts.split, strict=True)
    return [(entities[h], relations[r], entities[t], 1.0, str(Split(split))) for h, r, t, split in columns]


def prepare(path: Path, graph: Graph) -> None:
    with Reasoner.open(path) as kg:
        kg.load(rows(graph))
        if not kg.info().models:
            kg.train(steps=STEPS, fuse=False)
        if not kg.rule_sets():
            kg.mine(rounds=ROUNDS, fuse=False)
        for name in sorted(FUSIONS.keys() - kg.info().fusions):
            kg.fuse(FUSIONS[name], name=name, minutes=FUSING_MINUTES)


def update(source: Path, path: Path, new: Graph, dropped: list[str]) -> str:
    """Update a copy of a workspace, and say how long that took."""
    shutil.rmtree(path, ignore_errors=True)
    with Reasoner.open(shutil.copytree(source, path)) as kg:
        for name in dropped:
            kg.drop(name)
        kg.load(rows(new))
    started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run([sys.executable, "-m", "reasoner", "update", "--workspace", path], check=True)
    processor = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    return f"{time.monotonic() - started:.1f} s, and {processor:.1f} s of the processor"


def mrr(path: Path, use: str, graph: Graph, split: Split, *, of_new: bool) -> float:
    """Filtered, by fact and from both ends. Every workspace is asked in the numbering of `graph`."""
    known = graph.up_to(Split(split - 1))
    held_out = graph.select(about_new(graph) == of_new).only(split)
    with Reasoner.open(path) as kg:
        predictor = kg._snapshots.take().predictor(PredictorOptions(use), known)
    dense = predictor.scorer.dense if predictor.scorer else predictor.atoms.dense
    sample = None if of_new else OTHER_QUERIES
    return evaluate_links(dense, held_out.adjacency, known.adjacency, sample=sample).by_fact.mrr


def main(data: Path, folder: Path, split: Split) -> None:
    graph = read_graph(data)
    new = about_new(graph)
    print(f"Held back: {new.sum():,} facts, {graph.select(new).only(split).size:,} of them in {split}.")
    prepare(folder / "before", graph.select(~new))
    prepare(folder / "again", graph)
    for name, dropped in (("default", ["rules", "with-rules"]), ("with-rules", ["default"])):
        print(f"{name}: update takes", update(folder / "before", folder / name, graph.select(new), dropped))
        for use in ("sphere", name) if name == "default" else (name,):
            for title, of_new in (("new entities", True), ("the others", False)):
                figures = (
                    f"{stage} {mrr(folder / path, use, graph, split, of_new=of_new):.4f}"
                    for stage, path in (("before", "before"), ("updated", name), ("trained again", "again"))
                )
                print(f"  {use}, MRR on {title}:", ", ".join(figures), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", type=Split.parse, default=Split.TEST)
    main(**vars(parser.parse_args()))
