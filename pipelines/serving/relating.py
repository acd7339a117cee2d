"""The work behind /v1/relations: one pair, or a batch whose items fail one by one."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from pydantic import ValidationError

from nsqa.errors import NsqaError
from nsqa.kg.linking import MOST_LINKS
from nsqa.kg.matcher import Matcher
from nsqa.pipelines.features.live import piece_links
from nsqa.pipelines.serving.messages import Batch, Failed, OnPieces, OnWords, TextPair, causes

_TOKENISING = Lock()  # a tokeniser holds its window's size as state

type Relate = Callable[[TextPair], OnWords | OnPieces]


def on_words(matcher: Matcher, graph: str, explain: bool) -> Relate:
    """Links between tokens."""
    return lambda pair: {
        "id": pair.id,
        "graph": graph,
        **matcher.relate(pair.context, pair.question, explain),
    }


def on_pieces(matcher: Matcher, graph: str, tokenizer: Any, window: int) -> Relate:
    """Links between a tokeniser's pieces."""
    if tokenizer is None:
        raise NsqaError("This service has no tokeniser. Start it with --tokenizer MODEL.")

    def relate(pair: TextPair) -> OnPieces:
        with _TOKENISING:
            windows = piece_links(matcher, tokenizer, pair.context, pair.question, window)
        return OnPieces(id=pair.id, graph=graph, windows=windows)

    return relate


def relate_batch(batch: Batch, relate: Relate) -> list[OnWords | OnPieces | Failed]:
    """Each item's links, or why it has none."""
    replies: list[OnWords | OnPieces | Failed] = []
    links = 0
    for item in batch.batch:
        try:
            replies.append(reply := relate(TextPair.model_validate(item)))
        except (NsqaError, ValidationError) as error:
            given: Any = item.get("id") if isinstance(item, dict) else None
            is_plain = type(given) is int or (isinstance(given, str) and given.isprintable())
            cause = causes(error.errors()) if isinstance(error, ValidationError) else str(error)
            replies.append(Failed(id=given if is_plain else None, error=cause))
            continue
        if (links := links + _size(reply)) > MOST_LINKS:
            raise NsqaError(f"The batch has over {MOST_LINKS:,} links. Split it.")
    return replies


def _size(reply: Any) -> int:
    return len(reply.get("pairs", ())) + sum(
        len(w["link_weight"]) for w in reply.get("windows", ())
    )
