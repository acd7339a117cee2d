"""The service's requests and replies, and their limits."""

from typing import Annotated, Self, TypedDict

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator

from nsqa.kg.links import Relations
from nsqa.pipelines.datasets.questions import LONGEST_QUESTION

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
    """A context and a question to link."""

    context: Annotated[str, Field(max_length=LONGEST_CONTEXT)]
    question: Question


class Batch(_Request):
    """Several pairs."""

    batch: Annotated[list[TextPair], Field(max_length=MOST_PAIRS)]

    @model_validator(mode="after")
    def _is_small_enough(self) -> Self:
        if sum(len(pair.context) + len(pair.question) for pair in self.batch) > BATCH_CHARACTERS:
            raise ValueError(f"A batch may have at most {BATCH_CHARACTERS:,} characters")
        return self


def _kind(body: object) -> str:
    return "batch" if isinstance(body, dict) and "batch" in body else "pair"


PairOrBatch = Annotated[
    Annotated[TextPair, Tag("pair")] | Annotated[Batch, Tag("batch")], Discriminator(_kind)
]


class Asked(_Request):
    """A question, and the text to answer it from."""

    question: Question
    text: Annotated[str, Field(max_length=LONGEST_PAPER)]
    top: Top = 1
    explain: bool = False


class BatchRelations(TypedDict):
    """The links of each pair, in order."""

    batch: list[Relations]


class PaperText(TypedDict):
    """A paper's text."""

    text: str


class Health(TypedDict):
    """Which graph and reader are served."""

    status: str
    fingerprint: str
    edges: int
    reader: str | None


class Problem(TypedDict):
    """Why a request is refused."""

    detail: str
