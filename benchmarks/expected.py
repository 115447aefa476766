"""How far `count(?x)` and `expected(?x)` are from the number of answers that the test split completes.

    python benchmarks/expected.py WORKSPACE [PREDICTOR ...]

The workspace holds a graph with a test split, and its predictors. Queries see the train and valid splits.
Each query follows a random walk, so it has an answer in the splits that the walk was made on.
"""

import sys

import numpy as np

from reasoner import Reasoner
from reasoner.grammar import parse, quote, resolve
from reasoner.graph import VISIBLE, Graph, Split
from reasoner.logic.known import known_answers

QUERIES = 1_000


def walks(first: Graph, rest: Graph, hops: int) -> list[str]:
    """Formulas for ?x. Every pair of an entity and a directed relation in `first` is as likely a start."""
    random, size, facts = np.random.default_rng(0), len(first.entities), rest.adjacency
    formulas = []
    for key in random.choice(np.unique(first.adjacency.keys), QUERIES, replace=False):
        relations, start = [key // size], key % size
        if hops == 2:
            middle = random.choice(first.adjacency.tails[first.adjacency.keys == key])
            relations.append(random.choice(np.unique(facts.relations[facts.heads == middle])))
        terms = [quote(first.entities.ids[start]), *["?y"][: hops - 1], "?x"]
        atoms = []
        for at, relation in enumerate(relations):
            head, tail = terms[at : at + 2][:: -1 if relation % 2 else 1]
            atoms.append(f"{quote(first.relations.ids[relation // 2])}({head}, {tail})")
        formulas.append(" and ".join(atoms))
    return formulas


def report(title: str, errors: np.ndarray) -> None:
    bias, mean, root = errors.mean(), abs(errors).mean(), np.sqrt((errors**2).mean())
    print(f"  {title}: bias {bias:+.2f}, MAE {mean:.2f}, RMSE {root:.2f}", flush=True)


def main(workspace: str, predictors: list[str]) -> None:
    with Reasoner.open(workspace) as kg:
        whole = kg.graph
        visible = whole.up_to(VISIBLE)
        # A predictor expects as many missing facts as valid and test hold, and queries see the valid ones.
        share = (whole.size - visible.size) / (whole.size - whole.only(Split.TRAIN).size)
        samples = {
            "one hop with a known answer": walks(visible, visible, 1),
            "one hop with a test answer": walks(whole.only(Split.TEST), visible, 1),
            "two hops with a known answer": walks(visible, visible, 2),
        }
        for title, formulas in samples.items():
            true = np.array(
                [len(known_answers(resolve(parse(f"?x : {each}"), whole), whole)) for each in formulas]
            )
            print(f"{title}: {true.mean():.2f} answers on average")
            counts = np.array([kg.ask(f"count(?x) as n : {each}")[0].values["n"] for each in formulas])
            report("count", counts - true)
            for use in predictors:
                sums = [kg.ask(f"expected(?x) as n : {each}", use=use)[0].values["n"] for each in formulas]
                report(f"expected, by {use}", sums - true)
                report(
                    f"  with its predictions scaled by {share:.2f}", counts + share * (sums - counts) - true
                )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:] or ["fusion"])
