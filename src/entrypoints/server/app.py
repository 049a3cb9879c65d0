"""Puts the application together: the API, its description and the pages."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from autopr_core.errors.serving import BadRequest, NotUnderstood
from autopr_shell.failure import Failed, problem_of
from autopr_shell.runs.pool import Pool
from entrypoints.server.api import router
from entrypoints.server.refusals import Refusal, refusal

_STATIC = Path(__file__).parent / "static"


def build_app(pool: Pool, is_stopping: Callable[[], bool]) -> FastAPI:
    app = FastAPI(
        title="autopr",
        version=version("autopr"),
        description="Solves issues, and opens a pull request for each fix that you approve.",
        docs_url=None,  # FastAPI's own pages load their code from another host
        redoc_url=None,
        exception_handlers={
            Failed: _failed,
            Exception: _failed,
            RequestValidationError: _invalid,
            HTTPException: _not_understood,
        },
    )
    app.state.pool, app.state.is_stopping = pool, is_stopping

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server is up. The one request that needs no token."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def dashboard() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(_STATIC / "docs.html")

    app.include_router(
        router,
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the description; the guard does the check
        responses={"default": {"model": Refusal, "description": "The request was refused, or failed."}},
    )
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


async def _failed(_: Request, error: Exception) -> Response:
    return refusal(problem_of(error))


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    if first["loc"] == ("body",) or first["type"] == "json_invalid":
        return refusal(BadRequest("body", "it must be a JSON object, sent as application/json"))
    return refusal(BadRequest(str(first["loc"][-1]), first["msg"]))


async def _not_understood(_: Request, error: HTTPException) -> Response:
    response = refusal(NotUnderstood(error.status_code, error.detail))
    response.headers.update(error.headers or {})
    return response
