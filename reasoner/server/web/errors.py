"""Every failure has one shape, and a status that tells whose it is."""

from collections.abc import Mapping
from typing import Any, NotRequired

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from reasoner.errors import QueryError, ReasonerError, StoreError
from reasoner.runtime.supervision import StoppedError
from reasoner.server.workers import LateError


class Problem(TypedDict):
    """What is wrong. A mistake in a query has its place, counted in characters from 1."""

    message: str
    line: NotRequired[int]
    column: NotRequired[int]


class Failure(TypedDict):
    error: Problem


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": meaning}
    for status, meaning in {
        400: "A mistake in a query or a name, something that the workspace lacks, or too short a timeout.",
        401: "The bearer token is missing or wrong.",
        403: "A foreign Host or Origin, or a write without --allow-writes.",
        413: "The body is too large.",
        422: "The request does not fit the schema.",
        503: "The server is busy or stopping, or the database does not answer.",
        504: "The request reached the server's time limit.",
    }.items()
}


def failure(
    status: int, message: str, headers: Mapping[str, str] | None = None, **place: int
) -> JSONResponse:
    text = message.encode(errors="backslashreplace").decode()  # It may quote half of a surrogate pair.
    return JSONResponse({"error": {"message": text, **place}}, status, headers)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    match error:
        case QueryError(line=int(line), column=int(column)):
            return failure(400, error.problem, line=line, column=column)
        case LateError():
            return failure(504, str(error))
        case StoppedError() | StoreError():
            return failure(503, str(error), {"Retry-After": "1"})
        case ReasonerError():
            return failure(400, str(error))
        case RequestValidationError():
            return failure(422, _misfit(request, error))
        case HTTPException(status_code=405) if request.url.path in (paths := request.app.openapi()["paths"]):
            allowed = ", ".join(paths[request.url.path]).upper()  # A route knows only its own methods.
            return failure(405, error.detail, {"Allow": allowed})
        case HTTPException():
            return failure(error.status_code, error.detail, error.headers)
        case _:
            return failure(500, "the server has met a fault of its own: see its log")


def _misfit(request: Request, error: RequestValidationError) -> str:
    if request.method == "POST" and "json" not in request.headers.get("content-type", "").lower():
        return "send a JSON body, with the header Content-Type: application/json"
    problems = (
        "the body is not valid JSON"
        if each["type"] == "json_invalid"
        else f"{'.'.join(map(str, each['loc'][1:] or each['loc']))[:100]}: {each['msg']}"
        for each in error.errors()[:5]
    )
    return "; ".join(problems)


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (ReasonerError, StoppedError, RequestValidationError, HTTPException, Exception), _answer
)
