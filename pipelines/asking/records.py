"""Answers as Python, JSON and OpenAPI show them. docs/asking.md describes each key."""

from typing import NotRequired, TypedDict

from nsqa.kg.links import Pair
from nsqa.model.readers.example import Kind
from nsqa.pipelines.features.links import NamedLink

NOTHING_FITS = "nothing fits"  # the note of a survey's row that was asked and has no answer


class FiredRule(TypedDict):
    """A rule and, where the reader has one attention, how many pairs of tokens it steered."""

    rule: str
    pairs: NotRequired[int]


class AttentionMaps(TypedDict):
    """For each context token, its attention over the question's tokens."""

    without_rules: list[list[float]]
    with_rules: list[list[float]]


class Explanation(TypedDict):
    """The answer's passage as the reader saw it. Starts count in the paper's text."""

    context_tokens: list[str]
    context_starts: list[int]
    question_tokens: list[str]
    pairs: list[Pair]
    links: list[NamedLink]
    rules: list[FiredRule]
    attention: AttentionMaps | None


class Item(TypedDict):
    """An item of a list, and where it stands in the paper's text."""

    text: str
    start: int
    end: int


class NearPassage(TypedDict):
    """A passage that is like the question, and is not claimed to answer it."""

    source: str
    page: int
    section: str
    start: int
    end: int
    text: str


class Answer(TypedDict):
    """An answer, and where it stands. For yes and no, that is the sentence which shows it."""

    answer: str
    kind: Kind
    score: float
    source: str
    page: int
    section: str
    start: int
    end: int
    sentence: str
    sentence_start: int
    reader: str
    items: NotRequired[list[Item]]
    explanation: NotRequired[Explanation]


class SurveyRow(TypedDict):
    """One of a paper's answers to a question, or a note on why there is none."""

    source: str
    question: str
    answer: str | None
    score: float | None
    page: int | None
    start: int | None
    end: int | None
    sentence: str | None
    note: str | None
    section: str | None
    kind: Kind | None
    nearest_page: int | None  # where nothing fits
    links: NotRequired[str]  # the explanation in brief, for a table
    explanation: NotRequired[Explanation | None]


class ListedFile(TypedDict):
    """A file of a library. An unreadable one has a `cause`, and nothing else."""

    source: str
    title: str | None
    pages: int | None
    digest: str | None  # SHA-256
    copy_of: str | None
    cause: str | None
