"""The HTTP application: the routes, the page, and the guard around both."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from typing_extensions import TypedDict

from reasoner.server.web import errors
from reasoner.server.web.guard import LARGEST_BODY
from reasoner.server.web.options import ServeOptions
from reasoner.server.web.routes import asking, entities, overview, review, rules

_PAGE = Path(__file__).parent.parent / "page"
mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and browsers then refuse modules.


class Health(TypedDict):
    status: Literal["ok"]


def make_app(options: ServeOptions) -> FastAPI:
    """Its runner sets `workers`, `lanes` and `doubting` in its `state`, and puts a `Guard` around it."""
    app = FastAPI(
        title="reasoner",
        summary="First-order logic queries over an incomplete knowledge graph, with proofs.",
        version=version("efol-reasoner"),
        docs_url=None,  # Those pages load their scripts from other sites.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        redirect_slashes=False,
        exception_handlers=errors.HANDLERS,
        max_body_size=LARGEST_BODY,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.options = options
    described = [Depends(HTTPBearer(auto_error=False))] if options.token else []  # The guard enforces it.
    api = APIRouter(prefix="/api", responses=errors.RESPONSES, dependencies=described)
    for resource in (asking, overview, entities, rules, review):
        api.include_router(resource.router)
    app.include_router(api)
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/health")
    async def health() -> Health:
        """Answers once the server is ready, and needs no token."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    return app
