"""What routes share: the way to the workers, and the forms of parameters."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request

from reasoner.runtime.supervision import StoppedError
from reasoner.server.lanes import Lanes
from reasoner.server.questions import Ask
from reasoner.server.served import Served
from reasoner.server.workers import Workers
from reasoner.workspace.snapshot import Snapshot

LONGEST_NAME = 10_000
_Result = TypeVar("_Result")


class _Work:
    """Runs a request's work in a thread, for as long as its client waits."""

    def __init__(self, request: Request):
        self._request = request
        self._workers: Workers = request.app.state.workers
        self._lanes: Lanes = request.app.state.lanes

    async def __call__(self, work: Callable[[Served], _Result], seconds: float | None = None) -> _Result:
        return await self._while_wanted(self._workers.run(work, seconds))

    async def answer(self, question: Ask) -> dict[str, Any]:
        return await self._while_wanted(self._lanes.answer(question))

    async def viewing(self, view: Callable[[Snapshot], _Result]) -> _Result:
        return await self(lambda kg: view(kg.snapshot()))

    async def _while_wanted(self, work: Coroutine[None, None, _Result]) -> _Result:
        running, leaving = asyncio.create_task(work), asyncio.create_task(self._left())
        try:
            await asyncio.wait([running, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not running.done():
                raise StoppedError("the client has gone")
            return running.result()
        finally:
            running.cancel()
            leaving.cancel()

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
