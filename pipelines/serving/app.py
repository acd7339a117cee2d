"""The application: its routes and its page, behind the guard."""

from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.routing import Route

from nsqa.errors import NsqaError
from nsqa.pipelines.serving import messages
from nsqa.pipelines.serving.guard import Guard
from nsqa.pipelines.serving.queues import Queue
from nsqa.pipelines.serving.routes.answers import answer_routes
from nsqa.pipelines.serving.routes.graph import graph_routes
from nsqa.pipelines.serving.routes.papers import paper_routes
from nsqa.pipelines.serving.routes.surveys import survey_routes
from nsqa.pipelines.serving.service import Service
from nsqa.pipelines.serving.watching import Metrics, Watch


def make_app(service: Service, token: str | None = None, log: TextIO | None = None) -> FastAPI:
    """The routes and the page, behind the guard."""
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="nsqa", version=version("nsqa"), docs_url=None, redoc_url=None)
    problems: dict[int | str, dict[str, Any]] = {
        status: {"model": messages.Problem} for status in ("4XX", 503)
    }
    # The guard checks the token; this only tells OpenAPI of it.
    access = [Depends(HTTPBearer(auto_error=False))] if token else []
    metrics, reading = Metrics(), Queue()
    for router in (
        graph_routes(service, metrics),
        answer_routes(service, reading),
        paper_routes(service, reading),
        survey_routes(service),
    ):
        app.include_router(router, prefix="/v1", responses=problems, dependencies=access)
    # A route for each file: a folder mounted at / would answer for every path and method.
    page = StaticFiles(directory=(folder := Path(__file__).with_name("page")), html=True)
    for name in ("", *(file.name for file in folder.iterdir())):
        app.router.routes.append(Route(f"/{name}", page, methods=["GET"]))
    app.add_middleware(Guard, token=token)
    app.add_middleware(Watch, metrics=metrics, log=log)

    @app.exception_handler(NsqaError)
    async def refuse(request: Request, error: NsqaError) -> Response:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(request: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"detail": messages.causes(error.errors()), "invalid": True}, 422)

    @app.get("/metrics", include_in_schema=False)
    def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return app
