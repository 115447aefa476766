"""A proof as the piece of the graph that it rests on."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.typing import LineStyleType

from reasoner.graph import Graph
from reasoner.logic.answers import Answer
from reasoner.logic.wording import Wording
from reasoner.pictures.canvas import canvas

_KINDS: dict[str, tuple[str, LineStyleType]] = {
    "stored": ("tab:green", "-"),
    "predicted": ("tab:orange", "--"),
    "not stored": ("tab:gray", "--"),
    "negated": ("tab:red", ":"),
    "a rule's path": ("tab:purple", "-"),
}


def draw_proof(answer: Answer, graph: Graph, path: Path) -> None:
    wording, edges = Wording(graph), list(dict.fromkeys(_edges(answer)))
    links = nx.Graph([(head, tail) for head, _, tail, _, _ in edges])
    types = [leaf for leaf in answer.proof.leaves() if leaf.op == "type"]
    links.add_nodes_from([*answer.ids, *(leaf.head for leaf in types)])
    places = nx.kamada_kawai_layout(links)
    with canvas(path, 8, 5.5) as figure:
        axes = figure.subplots()
        axes.set(
            xlim=(-1.35, 1.35), ylim=(-1.25, 1.25), title=f"{', '.join(answer.names)}  {answer.score:.3f}"
        )
        axes.set_axis_off()
        boxes = {}
        for entity, (x, y) in places.items():
            tags = "".join(
                f"\n{'' if leaf.truth else 'not '}{leaf.relation}" for leaf in types if leaf.head == entity
            )
            box = {
                "boxstyle": "round,pad=0.45",
                "facecolor": "gold" if entity in answer.ids else "whitesmoke",
            }
            boxes[entity] = axes.text(
                x, y, textwrap.fill(wording.entity(entity), 20) + tags, ha="center", va="center", bbox=box
            )
        parallel: Counter[frozenset[str]] = Counter()
        for head, relation, tail, truth, kind in edges:
            count = parallel[frozenset((head, tail))] = parallel[frozenset((head, tail))] + 1
            bend = 0.3 * (count // 2) * (-1) ** (count + (head < tail))
            (x1, y1), (x2, y2), (colour, dashes) = places[head], places[tail], _KINDS[kind]
            name = wording.relation(relation) + " (to itself)" * (head == tail)
            label = f"{textwrap.fill(name, 24)}\n{truth:.3g}"
            middle = (
                (x1 + x2 + bend * (y2 - y1)) / 2,
                (y1 + y2 - bend * (x2 - x1)) / 2 + 0.2 * count * (head == tail),
            )
            axes.text(
                *middle, label, ha="center", va="center", fontsize=8, color=colour, backgroundcolor="white"
            )
            if head != tail:
                arrow = FancyArrowPatch(
                    (x1, y1),
                    (x2, y2),
                    arrowstyle="-|>",
                    connectionstyle=f"arc3,rad={bend}",
                    mutation_scale=16,
                )
                arrow.set(
                    patchA=boxes[head].get_bbox_patch(),
                    patchB=boxes[tail].get_bbox_patch(),
                    color=colour,
                    linestyle=dashes,
                    zorder=2,
                )
                axes.add_patch(arrow)
        used = [kind for kind in _KINDS if kind in (edge[4] for edge in edges)]
        keys = [Line2D([], [], color=_KINDS[kind][0], linestyle=_KINDS[kind][1]) for kind in used]
        figure.legend(keys, used, loc="outside lower center", ncols=5)
        figure.draw_without_rendering()  # Sizes the boxes, at which the arrows stop.


def _edges(answer: Answer) -> Iterator[tuple[str, str, str, float, str]]:
    for atom in answer.proof.leaves():
        if atom.op == "atom":
            kind = "stored" if atom.stored else "predicted" if atom.evidence else "not stored"
            yield (
                str(atom.head),
                str(atom.relation),
                str(atom.tail),
                atom.truth,
                "negated" if answer.proof.negates(atom) else kind,
            )
            for step in (step for reason in atom.evidence[:2] for step in reason.path):
                yield step.head, step.relation, step.tail, step.truth, "a rule's path"
