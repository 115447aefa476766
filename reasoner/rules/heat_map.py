"""A relation's rules by context, as a heat map."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from matplotlib.figure import Figure

from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.graph.paths import Context
from reasoner.rules.clause import Clause
from reasoner.rules.notation import as_text
from reasoner.rules.rule import Rule

_MOST_CONTEXTS = 12


def heat_map(rules: Iterable[Rule], relation: str, graph: Graph | None, top: int) -> Figure:
    """A cell is a body's whole weight in a context: what it has in any, plus what it has there alone."""
    weights: dict[Clause, dict[Context | None, float]] = defaultdict(dict)
    sizes: dict[Context, int] = {}
    for rule in rules:
        if rule.weight and not rule.clause.constants:
            weights[rule.clause._replace(context=None)][rule.context] = rule.weight
            if rule.context:
                sizes[rule.context] = rule.measures.head_facts
    if not weights:
        raise InputError(f"there are no weighted rules without constants to draw for {relation}")
    contexts = sorted(sizes, key=lambda context: -sizes[context])[:_MOST_CONTEXTS]
    cells = np.array(
        [
            [own.get(None, 0) + own.get(k, 0) for k in contexts] + [own.get(None, 0)]
            for own in weights.values()
        ]
    )
    shown = np.argsort(-np.abs(cells).max(axis=1), kind="stable")[:top]
    clauses, cells, scale = list(weights), cells[shown], np.abs(cells).max()

    texts = [as_text(clauses[i], graph) for i in shown]
    size = (2 + 0.085 * max(map(len, texts)) + 0.7 * cells.shape[1], 2.2 + 0.35 * len(cells))
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(cells, cmap="RdBu_r", vmin=-scale, vmax=scale, aspect="auto")
    columns = [" → ".join(name or "untyped" for name in context) for context in contexts]
    columns.append("other contexts" if contexts else "any context")
    axes.set_xticks(range(len(columns)), columns, rotation=40, ha="right", parse_math=False)
    axes.set_yticks(range(len(shown)), texts, parse_math=False)
    axes.set_title(relation, parse_math=False)
    for (row, column), value in np.ndenumerate(cells):
        if value:
            colour = "white" if abs(value) > 0.6 * scale else "black"
            axes.text(column, row, f"{value:.1f}", ha="center", va="center", color=colour, size=8)
    figure.colorbar(image, label="weight (log-odds)")
    return figure
