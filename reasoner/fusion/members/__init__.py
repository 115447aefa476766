"""The members of a fusion. One that needs only the graph is a file here and a line in `GRAPH_MEMBERS`.

Those that were trained or mined come from their kind of artifact.
"""

from collections.abc import Collection

from reasoner.fusion.members.base import FusionMember, GraphMember
from reasoner.fusion.members.numbers import NumberMember
from reasoner.fusion.members.precedent import PrecedentMember
from reasoner.fusion.members.structure import StructureMember
from reasoner.graph import Graph

GRAPH_MEMBERS: tuple[type[GraphMember], ...] = (StructureMember, PrecedentMember, NumberMember)


def graph_members(graph: Graph, wanted: Collection[str] | None = None) -> list[FusionMember]:
    """All that suit the graph or, for an earlier fusion, those that give any of its features."""

    def is_wanted(member: type[GraphMember]) -> bool:
        if wanted is None:
            return member.suits(graph)
        return any(name in wanted for name in (*member.row_features, *member.pair_features))

    return [member(graph) for member in GRAPH_MEMBERS if is_wanted(member)]
