"""A proof as the piece of the graph that it rests on."""

import textwrap
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text

from reasoner.controls import visible
from reasoner.errors import ReasonerError
from reasoner.grammar.mistakes import MAX_ATOMS
from reasoner.graph import Graph
from reasoner.logic.results.answers import Answer
from reasoner.logic.results.proofs import Proof
from reasoner.logic.results.wording import Wording, title, truth_text
from reasoner.plotting.canvas import canvas
from reasoner.plotting.proof_facts import drawn_facts

_STYLES: dict[str, dict[str, Any]] = {
    "stored": {"color": "tab:green", "linestyle": "-"},
    "predicted": {"color": "tab:orange", "linestyle": "--"},
    "rejected": {"color": "tab:gray", "linestyle": ":"},
    "not stored": {"color": "tab:gray", "linestyle": "--"},
    "negated": {"color": "tab:red", "linestyle": ":"},
    "a rule's path": {"color": "tab:purple", "linestyle": "-"},
}
_BEND = 0.6  # Between the arcs that join one pair of entities.
_COMPARISONS = 8  # Listed under the drawing.


def draw_proof(answer: Answer, graph: Graph, path: Path) -> None:
    if (size := sum(1 for _ in answer.proof.leaves())) > MAX_ATOMS:
        raise ReasonerError(f"the proof has {size:,} parts, and the limit for a drawing is {MAX_ATOMS:,}")
    wording, kinds = Wording(graph), drawn_facts(answer.proof)
    types = [leaf for leaf in answer.proof.leaves() if leaf.op == "type"]
    links, parallel = nx.Graph(), defaultdict(list)
    links.add_nodes_from([*answer.ids, *(leaf.head for leaf in types)])
    for fact in kinds:
        links.add_edge(fact.head, fact.tail)
        parallel[frozenset((fact.head, fact.tail))].append(fact)
    with canvas(path, 9, 6.5) as figure:
        axes, boxes = figure.subplots(), {}
        axes.set_title(f"{visible(title(answer))}  {truth_text(answer.score)}")
        axes.set_axis_off()
        _list_comparisons(axes, answer.proof, wording)
        for entity, (x, y) in nx.kamada_kawai_layout(links).items():
            tags = [
                f"({'' if each.truth else 'not '}{each.relation})" for each in types if each.head == entity
            ]
            label = "\n".join([textwrap.fill(visible(wording.entity(entity)), 20), *tags])
            box = {
                "boxstyle": "round,pad=0.45",
                "facecolor": "gold" if entity in answer.ids else "whitesmoke",
            }
            boxes[entity] = axes.text(x, y, label, ha="center", va="center", bbox=box)
            axes.update_datalim([(x - 0.25, y - 0.25), (x + 0.25, y + 0.25)])
        for facts in parallel.values():
            for place, fact in enumerate(facts):
                bend = _BEND * (place - (len(facts) - 1) / 2) * (1 if fact.head < fact.tail else -1)
                truth = "" if fact.truth == 1 else f" {truth_text(fact.truth)}"
                label = textwrap.fill(visible(wording.relation(fact.relation)), 24) + truth
                _draw_edge(axes, boxes[fact.head], boxes[fact.tail], bend, label, _STYLES[kinds[fact]])
        used = [kind for kind in _STYLES if kind in kinds.values()]
        if used:
            lines = [Line2D([], [], **_STYLES[kind]) for kind in used]
            figure.legend(lines, used, loc="outside lower center", ncols=5)
        axes.autoscale_view()
        figure.draw_without_rendering()  # Sizes the boxes, at which the arrows stop.


def _list_comparisons(axes: Axes, proof: Proof, wording: Wording) -> None:
    tests = (leaf for leaf in proof.leaves() if leaf.op == "compare")
    lines = (f"{'true' if each.truth else 'false'}: {visible(wording.claim(each))}" for each in tests)
    text = "\n".join(textwrap.fill(line, 120) for line in islice(dict.fromkeys(lines), _COMPARISONS))
    axes.text(0.5, 0, text, ha="center", va="top", fontsize=9, transform=axes.transAxes)


def _draw_edge(axes: Axes, head: Text, tail: Text, bend: float, label: str, style: dict[str, Any]) -> None:
    (x1, y1), (x2, y2) = head.get_position(), tail.get_position()
    x, y = np.array([x1 + x2 + bend * (y2 - y1), y1 + y2 - bend * (x2 - x1)]) / 2
    if head is tail:
        label, y = f"↻ {label}", y + 0.15 + bend / 8
    else:
        arrow = FancyArrowPatch(
            (x1, y1), (x2, y2), arrowstyle="-|>", connectionstyle=f"arc3,rad={bend}", **style
        )
        arrow.set(patchA=head.get_bbox_patch(), patchB=tail.get_bbox_patch(), mutation_scale=16)
        axes.add_patch(arrow)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    axes.text(x, y, label, ha="center", va="center", fontsize=8, color=style["color"], bbox=backing)
