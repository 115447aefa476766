"""What routes share: the way to the workers, and the forms of bodies and parameters."""

import asyncio
from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict

from reasoner.runtime.supervision import StoppedError
from reasoner.server.served import Served
from reasoner.server.workers import Workers
from reasoner.workspace.snapshot import Snapshot

LONGEST_NAME = 10_000
_Result = TypeVar("_Result")


class Body(BaseModel):
    """A key that is misspelled is refused, and so is a value of another type."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True, allow_inf_nan=False)


class _Work:
    """Runs a request's work in a thread, for as long as its client waits."""

    def __init__(self, request: Request):
        self._request = request

    async def __call__(self, work: Callable[[Served], _Result], seconds: float | None = None) -> _Result:
        workers: Workers = self._request.app.state.workers
        tasks = running, leaving = (
            asyncio.create_task(workers.run(work, seconds)),
            asyncio.create_task(self._left()),
        )
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if not running.done():
                raise StoppedError("the client has gone")
            return running.result()
        finally:
            running.cancel()
            leaving.cancel()

    async def viewing(self, view: Callable[[Snapshot], _Result]) -> _Result:
        return await self(lambda kg: view(kg.snapshot()))

    async def _left(self) -> None:
        while (await self._request.receive())["type"] != "http.disconnect":
            pass


async def _work(request: Request) -> _Work:
    return _Work(request)


Work = Annotated[_Work, Depends(_work)]
Name = Annotated[str, Query(max_length=LONGEST_NAME, description="An identifier or a label.")]
OptionalName = Annotated[str | None, Query(max_length=LONGEST_NAME, description="An identifier or a label.")]
Offset = Annotated[int, Query(ge=0, le=2**31, description="How many to pass over.")]
Top = Annotated[int, Query(ge=1, le=1000, description="How many to give.")]
Timeout = Annotated[
    float | None, Query(gt=0, le=3600, description="Seconds, if fewer than the server's limit.")
]
