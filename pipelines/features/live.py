"""Two texts matched on the spot, as the example that a shard would hold."""

from typing import Any, TypedDict

import numpy as np

from nsqa.kg.links import Link
from nsqa.kg.matcher import Matcher
from nsqa.kg.relations import RELATIONS
from nsqa.kg.text.terms import Text
from nsqa.model.readers.example import Example, Links
from nsqa.model.readers.transformer.alignment import WINDOW, align


class PieceWindow(TypedDict):
    """A model's input for part of a pair. The `link_` lists are parallel, and count its pieces."""

    inputs: dict[str, list[int]]
    offsets: list[tuple[int, int]]
    link_context: list[int]
    link_question: list[int]
    link_relation: list[str]
    link_weight: list[float]


def example_of(context: Text, question: Text, links: list[Link]) -> Example:
    """Two matched texts as a reader takes them."""
    rows, columns, codes, weights = np.array(links).reshape(-1, len(Link._fields)).T
    return Example(
        id="",
        context_key=0,
        question_key=0,
        context=context.text,
        question=question.text,
        context_tokens=np.array(context.tokens, object),
        context_starts=np.array(context.starts),
        question_tokens=np.array(question.tokens, object),
        question_starts=np.array(question.starts),
        answers=[],
        links=Links(rows.astype(int), columns.astype(int), codes.astype(int), weights.astype("f")),
    )


def piece_links(
    matcher: Matcher, tokenizer: Any, context: str, question: str, window: int = WINDOW
) -> list[PieceWindow]:
    """The pair in windows of a Hugging Face fast tokeniser, with the links between its pieces."""
    passage, asked = matcher.analyse(context), matcher.analyse(question)
    example = example_of(passage, asked, matcher.link(passage, [asked])[0])
    return [
        PieceWindow(
            inputs=inputs,
            offsets=offsets,
            link_context=links.context.tolist(),
            link_question=links.question.tolist(),
            link_relation=[RELATIONS[code] for code in links.relation.tolist()],
            link_weight=links.weight.tolist(),
        )
        for inputs, offsets, _, links in align([example], tokenizer, window)[0]
    ]
