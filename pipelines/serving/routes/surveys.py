"""Surveys of the library: rows as they come, or a table."""

import io
from collections.abc import AsyncIterator
from itertools import chain
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.records import SurveyRow
from nsqa.pipelines.asking.survey import survey_cells
from nsqa.pipelines.asking.survey_files import write_csv
from nsqa.pipelines.serving import messages
from nsqa.pipelines.serving.queues import Queue
from nsqa.pipelines.serving.service import Service


def survey_routes(service: Service) -> APIRouter:
    """The routes that run a survey, and write its table."""
    router, surveying = APIRouter(), Queue()

    @router.post("/survey", response_class=Response)
    async def survey(
        request: Request, body: messages.Survey, table: Literal["long", "wide"] | None = None
    ) -> Response:
        """Each question asked of each paper: a line of JSON for each row, or with `table` CSV."""
        library = await run_in_threadpool(service.library, request)
        rows = chain.from_iterable(survey_cells(library.papers, **body.model_dump()))
        # A row at a time, so that surveys take turns, and one ends when its caller leaves.
        advance = service.lanes.in_turn(lambda: next(rows, None))
        first = await surveying.run(request, advance)

        async def all_rows() -> AsyncIterator[SurveyRow]:
            row = first
            while row:
                yield row
                row = await surveying.resume(advance)

        async def lines() -> AsyncIterator[bytes]:
            try:
                async for row in all_rows():
                    yield to_json({**row, "paper": library.ids[row["source"]]}) + b"\n"
            except NsqaError as error:  # too late for a status
                yield to_json(messages.Problem(detail=str(error))) + b"\n"

        if not table:
            return StreamingResponse(lines(), media_type="application/jsonl")
        found = []
        async for row in all_rows():
            found.append(row)
            if await request.is_disconnected():
                break
        return _as_table(found, table == "wide")

    @router.post("/survey/table", response_class=Response)
    def as_table(body: messages.Rows) -> Response:
        """Rows of a survey as CSV. If `wide`, a row is a paper and a column a question."""
        return _as_table(body.rows, body.wide)

    return router


def _as_table(rows: list[SurveyRow], wide: bool) -> Response:
    write_csv(rows, text := io.StringIO(), wide)
    headers = {"Content-Disposition": 'attachment; filename="survey.csv"'}
    return Response(text.getvalue().encode("utf-8-sig", "replace"), 200, headers, "text/csv")
