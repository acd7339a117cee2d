"""The HTTP routes."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, TextIO

import anyio
from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic_core import to_json
from starlette.routing import Route

from nsqa.errors import NsqaError
from nsqa.kg.edges import Neighbour, Step
from nsqa.kg.paths import find_path
from nsqa.model.readers.transformer.alignment import WINDOW
from nsqa.pipelines.asking.answers import Answerer
from nsqa.pipelines.asking.records import Answer
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.library import Paper, parse_paper, text_paper
from nsqa.pipelines.documents.passages import cut_passages
from nsqa.pipelines.serving import messages
from nsqa.pipelines.serving.guard import Guard
from nsqa.pipelines.serving.messages import Asked, Batch, OnPieces, OnWords
from nsqa.pipelines.serving.relating import on_pieces, on_words, relate_batch
from nsqa.pipelines.serving.service import Loaded, Service
from nsqa.pipelines.serving.watching import Metrics, Watch

MOST_WAITING = 64

Term = Annotated[str, Query(max_length=500)]
Pdf = Annotated[bytes, Body(media_type="application/pdf")]


def make_app(service: Service, token: str | None = None, log: TextIO | None = None) -> FastAPI:
    """The routes and the page, behind the guard."""
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="nsqa", version=version("nsqa"), docs_url=None, redoc_url=None)
    problems: dict[int | str, dict[str, Any]] = {
        status: {"model": messages.Problem} for status in ("4XX", 503)
    }
    # The guard checks the token; this only tells OpenAPI of it.
    access = [Depends(HTTPBearer(auto_error=False))] if token else []
    metrics = Metrics()
    for router in (_graph_routes(service, metrics), _reader_routes(service)):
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
        return JSONResponse({"detail": messages.causes(error.errors())}, 422)

    @app.get("/metrics", include_in_schema=False)
    def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return app


def _current(service: Service, request: Request) -> Loaded:
    """The graph that answers this request, which its reply then names."""
    loaded = service.current()
    request.state.graph = loaded.graph.fingerprint
    return loaded


def _graph_routes(service: Service, metrics: Metrics) -> APIRouter:
    router = APIRouter()

    @router.get("/health", response_model=messages.Health)
    def health(request: Request) -> Any:
        graph, reader = _current(service, request).graph, service.reader
        about = {"fingerprint": graph.fingerprint, "edges": graph.stats["edges"]}
        return {"status": "ok", "reader": reader and reader.name} | about

    @router.post("/relations", response_model=OnWords | OnPieces | messages.BatchRelations)
    def relations(
        request: Request,
        body: messages.PairOrBatch,
        explain: bool = False,
        pieces: bool = False,
        window: Annotated[int, Query(ge=32, le=8192)] = WINDOW,
    ) -> Response:
        """Tokens, offsets and links of one pair or a batch, as `features make` writes them.

        With `explain`, each link says why it exists. With `pieces`, links join the pieces of the
        service's tokeniser, in windows of `window` pieces.
        """
        if (explain and pieces) or (window != WINDOW and not pieces):
            raise NsqaError("`explain` is for links between words, and `window` for `pieces=true`.")
        graph, matcher = _current(service, request)
        relate = (
            on_pieces(matcher, graph.fingerprint, service.tokenizer, window)
            if pieces
            else on_words(matcher, graph.fingerprint, explain)
        )
        # Written directly: checking our own reply would take longer than making it.
        if not isinstance(body, Batch):
            return Response(to_json(relate(body)), media_type="application/json")
        replies = relate_batch(body, relate)
        metrics.bad_items.inc(sum("error" in reply for reply in replies))
        return Response(to_json({"batch": replies}), media_type="application/json")

    @router.get("/lookup", response_model=list[Neighbour])
    def lookup(request: Request, term: Term) -> Any:
        """A term's edges, the strongest first."""
        return _current(service, request).graph.lookup(term)

    @router.get("/path", response_model=list[Step])
    def path(request: Request, start: Term, end: Term) -> Any:
        """How two terms connect."""
        return find_path(_current(service, request).matcher.index, start, end)

    return router


def _reader_routes(service: Service) -> APIRouter:
    router = APIRouter()
    # Slow work queues for one thread of its own, so it cannot use up those of the other routes.
    lane = anyio.CapacityLimiter(1)

    async def slowly(work: Callable[[], Any]) -> Any:
        if lane.statistics().tasks_waiting >= MOST_WAITING:
            raise HTTPException(429, "Too many questions are waiting. Try again shortly.")
        return await anyio.to_thread.run_sync(work, limiter=lane)

    def answer(
        request: Request, read: Callable[[], Document], question: str, **options: Any
    ) -> list[Answer]:
        if not service.reader:
            raise HTTPException(503, service.missing)
        paper = Paper(document := read(), cut_passages(document))
        answerer = Answerer([paper], _current(service, request).matcher, service.reader)
        return answerer.ask(question, **options) if paper.passages else []

    @router.post("/answers", response_model=list[Answer])
    async def answers(request: Request, body: Asked) -> Any:
        """The best answers in a text; none if nothing fits."""
        options = body.model_dump(exclude={"text"})
        return await slowly(lambda: answer(request, lambda: _from_text(body.text), **options))

    @router.post("/pdf/answers", response_model=list[Answer])
    async def pdf_answers(
        request: Request,
        pdf: Pdf,
        question: messages.Question,
        top: messages.Top = 1,
        explain: bool = False,
    ) -> Any:
        """The same for a PDF, sent as the body."""
        return await slowly(
            lambda: answer(request, lambda: _from_pdf(pdf), question, top=top, explain=explain)
        )

    @router.post("/pdf/text", response_model=messages.PaperText)
    async def text_of_pdf(pdf: Pdf) -> Any:
        """The text that answers' offsets count in."""
        return {"text": await slowly(lambda: _from_pdf(pdf).text)}

    return router


def _from_text(text: str) -> Document:
    if not text.strip():
        raise NsqaError("The text is empty. Paste or upload a paper.")
    return text_paper(text, "text")


def _from_pdf(pdf: bytes) -> Document:
    try:
        document = parse_paper(pdf, "paper.pdf")._replace(source="pdf")
    except NsqaError as error:
        raise NsqaError(f"The PDF cannot be read: {error}") from None
    if len(document.text) > messages.LONGEST_PAPER:
        raise NsqaError(f"The PDF has over {messages.LONGEST_PAPER:,} characters. Split it.")
    return document
