"""The service's requests and replies, and their limits."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator

from nsqa.kg.matcher import Pair, Relations
from nsqa.pipelines.datasets.store import LONGEST_QUESTION

LONGEST_CONTEXT = 100_000
LONGEST_PAPER = 2_000_000
MOST_PAIRS = 256
BATCH_CHARACTERS = 1_000_000
LARGEST_JSON = 8_000_000
LARGEST_PDF = 50_000_000

Question = Annotated[str, Field(max_length=LONGEST_QUESTION)]
Top = Annotated[int, Field(ge=1, le=20)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TextPair(_Request):
    context: Annotated[str, Field(max_length=LONGEST_CONTEXT)]
    question: Question


class Batch(_Request):
    batch: Annotated[list[TextPair], Field(max_length=MOST_PAIRS)]

    @model_validator(mode="after")
    def _is_small_enough(self) -> Batch:
        if sum(len(pair.context) + len(pair.question) for pair in self.batch) > BATCH_CHARACTERS:
            raise ValueError(f"A batch may have at most {BATCH_CHARACTERS:,} characters")
        return self


def _kind(body: object) -> str:
    return "batch" if isinstance(body, dict) and "batch" in body else "pair"


PairOrBatch = Annotated[
    Annotated[TextPair, Tag("pair")] | Annotated[Batch, Tag("batch")], Discriminator(_kind)
]


class Asked(_Request):
    question: Question
    text: Annotated[str, Field(max_length=LONGEST_PAPER)]
    top: Top = 1
    explain: bool = False


class BatchRelations(BaseModel):
    batch: list[Relations]


class FiredRule(BaseModel):
    rule: str
    pairs: int | None = None


class Attention(BaseModel):
    without_rules: list[list[float]]
    with_rules: list[list[float]]


class Explanation(BaseModel):
    context_tokens: list[str]
    context_starts: list[int]
    question_tokens: list[str]
    pairs: list[Pair]
    rules: list[FiredRule]
    attention: Attention | None


class Answer(BaseModel):
    answer: str
    score: float
    source: str
    page: int
    start: int
    end: int
    sentence: str
    sentence_start: int
    reader: str
    explanation: Explanation | None = None


class PaperText(BaseModel):
    text: str


class Health(BaseModel):
    status: str
    fingerprint: str
    edges: int
    reader: str | None


class Problem(BaseModel):
    detail: str
