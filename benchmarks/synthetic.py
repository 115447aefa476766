"""A seeded graph of any size, with types, skewed degrees and planted rules.

    python benchmarks/synthetic.py FOLDER FACTS

There are ten facts for each entity. Relation i joins type i to type i + 1, in a ring of eight, and an
entity's chance of being an end falls with the square root of its rank. Nine in ten instances of these rules
are stored:

    back0(X,Y) <= link0(Y,X)
    skip0(X,Y) <= owner0(X,A), owner1(A,Y)
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

TYPES = 8
PLANTED = ("back0(X,Y) <= link0(Y,X)", "skip0(X,Y) <= owner0(X,A), owner1(A,Y)")


def write_graph(folder: Path, facts: int, seed: int = 0) -> None:
    random, size = np.random.default_rng(seed), facts // 10 // TYPES
    everyone, parts = np.arange(size), []

    def skewed(count: int) -> np.ndarray:
        return (size * random.random(count) ** 2).astype(np.int64)

    def add(
        relation: str, heads: np.ndarray, tails: np.ndarray, kinds: tuple[int, int], kept: float = 1
    ) -> None:
        head, tail = (ends * TYPES + kind % TYPES for ends, kind in zip((heads, tails), kinds, strict=True))
        parts.append(
            pd.DataFrame({"head": head, "relation": relation, "tail": tail}).sample(
                frac=kept, random_state=seed
            )
        )

    owners = [skewed(size) for _ in range(TYPES)]
    for kind in range(TYPES):
        heads, tails = skewed(int(4.35 * size)), skewed(int(4.35 * size))
        add(f"owner{kind}", everyone, owners[kind], (kind, kind + 1))
        add(f"skip{kind}", everyone, owners[(kind + 1) % TYPES][owners[kind]], (kind, kind + 2), 0.9)
        add(f"link{kind}", heads, tails, (kind, kind + 1))
        add(f"back{kind}", tails, heads, (kind + 1, kind), 0.9)
    folder.mkdir(parents=True, exist_ok=True)
    rows, entities = pd.concat(parts).drop_duplicates().head(facts), np.arange(size * TYPES)
    types = pd.DataFrame({"entity": entities, "type": [f"Type{each % TYPES}" for each in entities]})
    for name, table in (("train", rows), ("types", types)):
        table.to_csv(folder / f"{name}.tsv", sep="\t", header=False, index=False)


if __name__ == "__main__":
    write_graph(Path(sys.argv[1]), int(float(sys.argv[2])))
