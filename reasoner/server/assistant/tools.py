"""The six tools. Their docstrings and annotations are what an assistant reads."""

from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from reasoner.errors import ReasonerError
from reasoner.pipelines.exploring import finding
from reasoner.pipelines.exploring.rules import RuleFilter, list_rules
from reasoner.runtime.supervision import StoppedError
from reasoner.server.assistant import guide, results
from reasoner.server.assistant.results import Json
from reasoner.server.served import Served
from reasoner.server.workers import Workers, search_seconds

Top = Annotated[int, Field(ge=1, le=100, description="How many to give.")]
Query = Annotated[
    str, Field(description="Such as `?x : relation(Entity, ?x)`. `ask` describes the language.")
]
Relation = Annotated[str | None, Field(description="Only of this relation, by its name in `schema`.")]
Share = Annotated[float, Field(ge=0, le=1)]

_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
_LONGEST_ERROR = 2000


def make_server(workers: Workers) -> MCPServer[None]:
    server = MCPServer[None](
        "reasoner", instructions=guide.INSTRUCTIONS, version=version("efol-reasoner"), log_level=None
    )

    async def run(work: Callable[[Served], Json]) -> Json:
        try:
            return await workers.run(lambda kg: results.bounded(work(kg)))
        except (ReasonerError, StoppedError) as error:
            text = str(error)
            half = _LONGEST_ERROR // 2  # The nearest names are at the end.
            raise ToolError(
                text if len(text) <= _LONGEST_ERROR else f"{text[:half]}…{text[-half:]}"
            ) from None

    @server.tool(annotations=_READ_ONLY)
    async def schema(text: Annotated[str, Field(description="Only the lines that hold this.")] = "") -> Json:
        """List the graph's relations, types and properties as a query writes them, commonest first.

        It also gives example queries that work on this graph. `predictor` is null if nothing predicts yet.
        """
        return await run(lambda kg: results.schema(kg.snapshot(), text))

    @server.tool(annotations=_READ_ONLY)
    async def find(
        text: Annotated[str, Field(description="A name, or a part of one.")], top: Top = 10
    ) -> Json:
        """Find entities by name. Each has its `term`, which is how to write it in a query, and its types."""
        return await run(lambda kg: asdict(finding.find(kg.snapshot(), text, top)))

    @server.tool(description=guide.ASK, annotations=_READ_ONLY)
    async def ask(
        query: Query,
        top: Top = 20,
        known: Annotated[bool, Field(description="Give only what the stored facts prove.")] = False,
        min_score: Annotated[Share | None, Field(description="Leave out answers that score less.")] = None,
        explain: Annotated[bool, Field(description="Add each answer's proof.")] = False,
    ) -> Json:
        def asking(kg: Served) -> Json:
            found = kg.ask(query, top=top, known=known, min_score=min_score, timeout=search_seconds())
            return results.answers(found, kg.graph, explain)

        return await run(asking)

    @server.tool(annotations=_READ_ONLY)
    async def why_not(
        query: Query,
        entities: Annotated[list[str], Field(description="An unquoted name for each variable of the head.")],
    ) -> Json:
        """Tell why an entity is, or is not, an answer to a query: its score, proof and weakest link."""
        return await run(
            lambda kg: results.why_not(kg.why_not(query, *entities, timeout=search_seconds()), kg.graph)
        )

    @server.tool(annotations=_READ_ONLY)
    async def rules(relation: Relation = None, min_confidence: Share = 0, top: Top = 10) -> Json:
        """List the best rules that were mined from the graph, written `conclusion <= conditions`.

        `confidence` is the share of a rule's conclusions that are stored, and `support` is their number.
        """
        wanted = RuleFilter(relation, min_confidence=min_confidence)
        return await run(
            lambda kg: results.rules(list_rules(kg.snapshot(), None, wanted, "merit", slice(top)))
        )

    @server.tool(annotations=_READ_ONLY)
    async def predict(
        entity: Annotated[
            str | None, Field(description="Only facts with this entity, by its unquoted name.")
        ] = None,
        relation: Relation = None,
        top: Top = 10,
    ) -> Json:
        """List the likeliest facts that the graph lacks, with probabilities and evidence. None is known."""

        def predicting(kg: Served) -> Json:
            found = kg.predict(entity=entity, relation=relation, top=top, timeout=search_seconds())
            return results.predictions(found, kg.graph)

        return await run(predicting)

    return server
