"""Answers from a text or a PDF that comes with its question, and from papers that are held."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from fastapi.concurrency import run_in_threadpool

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.answers import Answerer, Job
from nsqa.pipelines.asking.records import Answer
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.library import Paper, parse_paper, text_paper
from nsqa.pipelines.documents.passages import cut_passages
from nsqa.pipelines.serving import messages
from nsqa.pipelines.serving.queues import Queue
from nsqa.pipelines.serving.service import Service

Pdf = Annotated[bytes, Body(media_type="application/pdf")]


def answer_routes(service: Service, reading: Queue) -> APIRouter:
    """The routes that answer one question."""
    router, asking = APIRouter(), Queue()

    async def answer(request: Request, answerer: Answerer, **options: Any) -> list[Answer]:
        return await asking.wait(request, lambda: service.lanes.submit(Job(answerer, **options)))

    async def answer_once(
        request: Request, read: Callable[[], Document], **options: Any
    ) -> list[Answer]:
        reader = service.lanes.reader

        def prepare() -> Answerer | None:
            paper = Paper(document := read(), cut_passages(document))
            matcher = service.current(request).matcher
            return Answerer([paper], matcher, reader) if paper.passages else None

        answerer = await reading.run(request, prepare)
        return await answer(request, answerer, **options) if answerer else []

    @router.post("/answers", response_model=list[Answer])
    async def answers(request: Request, body: messages.Asked) -> Any:
        """The best answers in a text; none if nothing fits."""
        options = body.model_dump(exclude={"text"})
        return await answer_once(request, lambda: _from_text(body.text), **options)

    @router.post("/pdf/answers", response_model=list[Answer])
    async def pdf_answers(
        request: Request,
        pdf: Pdf,
        question: messages.Question,
        top: messages.Top = 1,
        explain: bool = False,
    ) -> Any:
        """The same for a PDF, sent as the body."""
        return await answer_once(
            request, lambda: _from_pdf(pdf), question=question, top=top, explain=explain
        )

    @router.post("/pdf/text", response_model=messages.PaperText)
    async def text_of_pdf(request: Request, pdf: Pdf) -> Any:
        """The text that answers' offsets count in."""
        return {"text": await reading.run(request, lambda: _from_pdf(pdf).text)}

    @router.post("/ask", response_model=messages.Findings)
    async def ask(request: Request, body: messages.AskedOfPapers) -> Any:
        """The best answers in the library, or in one `paper`; else the nearest passages."""
        lanes = service.lanes

        def chosen() -> tuple[Answerer, Callable[[str], str | None]]:
            if body.paper is None:
                library = service.library(request)
                return library.papers, library.ids.get
            matcher = service.current(request).matcher
            return service.paper(body.paper).answerer(matcher, lanes.reader), lambda _: body.paper

        answerer, id_of = await run_in_threadpool(chosen)
        found = await answer(request, answerer, **body.model_dump(exclude={"paper"}))
        nearest = lanes.in_turn(lambda: answerer.nearest(body.question))
        near = [] if found else await asking.run(request, nearest)
        return {
            "answers": [one | {"paper": id_of(one["source"])} for one in found],
            "nearest": [one | {"paper": id_of(one["source"])} for one in near],
        }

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
