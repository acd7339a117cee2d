"""The graph over HTTP: links, edges and paths."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic_core import to_json

from nsqa.errors import NsqaError
from nsqa.kg.edges import Neighbour, Step
from nsqa.kg.paths import find_path
from nsqa.model.readers.transformer.alignment import WINDOW
from nsqa.pipelines.serving import messages
from nsqa.pipelines.serving.messages import Batch, OnPieces, OnWords
from nsqa.pipelines.serving.relating import on_pieces, on_words, relate_batch
from nsqa.pipelines.serving.service import Service
from nsqa.pipelines.serving.watching import Metrics

Term = Annotated[str, Query(max_length=500)]


def graph_routes(service: Service, metrics: Metrics) -> APIRouter:
    """The routes that need no reader."""
    router = APIRouter()

    @router.get("/health", response_model=messages.Health)
    def health(request: Request) -> Any:
        loaded, reader = service.current(request), service.reader
        edges = loaded.graph.stats["edges"] if loaded.graph else 0
        about = {"fingerprint": loaded.fingerprint, "edges": edges}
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
        _, matcher, graph = service.current(request)
        relate = (
            on_pieces(matcher, graph, service.tokenizer, window)
            if pieces
            else on_words(matcher, graph, explain)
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
        graph = service.current(request).graph
        return graph.lookup(term) if graph else []

    @router.get("/path", response_model=list[Step])
    def path(request: Request, start: Term, end: Term) -> Any:
        """How two terms connect."""
        return find_path(service.current(request).matcher.index, start, end)

    return router
