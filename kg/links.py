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
