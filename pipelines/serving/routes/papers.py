"""Papers: the library's, those that callers send, and their pages."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.document import BoxJson, box_json
from nsqa.pipelines.documents.pdf.pictures import page_picture, page_sizes
from nsqa.pipelines.documents.pdf.places import span_boxes
from nsqa.pipelines.serving import messages
from nsqa.pipelines.serving.messages import PaperId
from nsqa.pipelines.serving.queues import Queue
from nsqa.pipelines.serving.service import Held, Service

_ANY_FILE: dict[str, Any] = {"requestBody": {"content": {"*/*": {}}}}


def paper_routes(service: Service, reading: Queue) -> APIRouter:
    """The routes that list, take and show papers."""
    router, showing = APIRouter(), Queue()

    async def shown[T](request: Request, key: str, show: Callable[[Held], T]) -> T:
        return await showing.run(request, lambda: show(service.paper(key)))

    @router.get("/library", response_model=list[messages.ServedFile])
    def library(request: Request) -> Any:
        """The files of the library; none if the service has no library."""
        return service.library(request).files if service.shelf else []

    @router.post("/paper", response_model=messages.Taken, openapi_extra=_ANY_FILE)
    async def take(request: Request, name: Annotated[str, Query(max_length=500)] = "paper") -> Any:
        """Hold the file that is the body, for a time. `name` is only a label."""
        content = await request.body()
        is_text = request.headers.get("content-type", "").startswith("text/plain")
        key = await reading.run(request, lambda: service.uploads.add(content, name, is_text))
        return {"id": key}

    @router.get("/paper", response_model=messages.PaperDetails)
    async def details(request: Request, id: PaperId) -> Any:
        """A paper's text and blocks, and for a PDF the width and height of each page."""

        def describe(paper: Held) -> dict[str, Any]:
            pages = page_sizes(paper.content()) if _is_pdf(paper) else []
            return {**paper.document.as_json(), "warning": paper.document.warning, "pages": pages}

        return await shown(request, id, describe)

    @router.get("/paper/page", response_class=Response)
    async def page(
        request: Request,
        id: PaperId,
        number: int,
        width: Annotated[int, Query(ge=100, le=2400)] = 1200,
    ) -> Response:
        """A PDF's page, counted from 1, as a PNG."""
        png = await shown(request, id, lambda paper: page_picture(_pdf(paper), number, width))
        return Response(png, media_type="image/png")

    @router.post("/paper/boxes", response_model=list[list[BoxJson]])
    async def boxes(request: Request, body: messages.Spans) -> Any:
        """Where each span of a PDF's text stands on its pages."""
        found = await shown(
            request, body.id, lambda paper: span_boxes(_pdf(paper), paper.document, body.spans)
        )
        return [list(map(box_json, own)) for own in found]

    return router


def _is_pdf(paper: Held) -> bool:
    return any(block.boxes for block in paper.document.blocks)


def _pdf(paper: Held) -> bytes:
    if not _is_pdf(paper):
        raise NsqaError("That paper is no PDF, so it has no pages to show.")
    return paper.content()
