"""Links between two texts' tokens: in compact form, and as plain data."""

from typing import NamedTuple, NotRequired, TypedDict

from nsqa.kg.edges import Step
from nsqa.kg.relations import CODES

SAME, ABBREVIATION, INDIRECT = CODES["same"], CODES["abbreviation"], CODES["indirect"]


class Link(NamedTuple):
    """Two tokens by position, and their relation by its code."""

    context: int
    question: int
    code: int
    weight: float


class Why(TypedDict):
    """The terms that a link joins, and the edges between them. `same` needs no edge."""

    context_term: str
    question_term: str
    middle: str | None
    steps: list[Step]


class Pair(TypedDict):
    """A link, which reads "context token RELATION question token"."""

    context: int
    question: int
    relation: str
    weight: float
    why: NotRequired[Why]


class Relations(TypedDict):
    """Two texts' tokens with their character offsets, and the links between them."""

    context_tokens: list[str]
    question_tokens: list[str]
    context_offsets: list[tuple[int, int]]
    question_offsets: list[tuple[int, int]]
    pairs: list[Pair]


class StandIn(NamedTuple):
    """The content lemmas of a term that a passage may have in place of a question's term."""

    words: tuple[str, ...]
    relation: str
    weight: float


def settle(links: list[tuple[int, int, int, float]]) -> list[Link]:
    """One link per pair and type, the strongest. `same` stands alone, and `indirect` comes last."""
    kept: list[Link] = []
    last = Link(-1, -1, SAME, 0)
    for link in sorted(links):
        if link[0] == last.context and link[1] == last.question:
            if link[2] == last.code:
                kept.pop()
            elif last.code == SAME or link[2] == INDIRECT:
                continue
        kept.append(last := Link._make(link))
    return kept
