"""The service's requests and replies, and their limits."""

from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, Self, TypedDict, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    SkipValidation,
    StrictInt,
    Tag,
    model_validator,
)

from nsqa.kg.links import Relations
from nsqa.pipelines.asking.records import Answer, ListedFile, NearPassage, SurveyRow
from nsqa.pipelines.datasets.questions import LONGEST_QUESTION
from nsqa.pipelines.documents.document import DocumentJson
from nsqa.pipelines.features.live import PieceWindow

LONGEST_CONTEXT = 100_000
LONGEST_PAPER = 2_000_000
MOST_PAIRS = 256
BATCH_CHARACTERS = 1_000_000
LARGEST_JSON = 8_000_000
LARGEST_FILE = 50_000_000
MOST_QUESTIONS = 50
MOST_SPANS = 200

Question = Annotated[str, Field(max_length=LONGEST_QUESTION)]
Top = Annotated[int, Field(ge=1, le=20)]
Score = Annotated[float, Field(ge=0, le=1)]
PaperId = Annotated[str, Field(max_length=64)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TextPair(_Request):
    """A context and a question to link."""

    context: Annotated[str, Field(max_length=LONGEST_CONTEXT)]
    question: Question
    id: StrictInt | Annotated[str, Field(max_length=200)] | None = None


class Batch(_Request):
    """Several pairs. Each is checked by itself, so that a bad one fails alone."""

    batch: Annotated[list[SkipValidation[TextPair]], Field(max_length=MOST_PAIRS)]

    @model_validator(mode="after")
    def _is_small_enough(self) -> Self:
        items = (item for item in cast(list[object], self.batch) if isinstance(item, dict))
        texts = (item.get(key) for item in items for key in ("context", "question"))
        if sum(len(text) for text in texts if isinstance(text, str)) > BATCH_CHARACTERS:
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


class AskedOfPapers(_Request):
    """A question for one paper that the service holds, or else for its library."""

    question: Question
    paper: PaperId | None = None
    top: Top = 1
    min_score: Score | None = None
    explain: bool = False


class Survey(_Request):
    """Questions for each paper of the library. A repeated one counts once."""

    questions: Annotated[
        list[Question],
        Field(min_length=1, max_length=MOST_QUESTIONS),
        AfterValidator(lambda questions: list(dict.fromkeys(questions))),
    ]
    top: Top = 1
    min_score: Score | None = None
    explain: bool = False


class Rows(BaseModel):
    """A survey's rows, to be written as a table. Their other keys are left out."""

    rows: list[SurveyRow]
    wide: bool = False


class Spans(_Request):
    """Starts and ends in a paper's text."""

    id: PaperId
    spans: Annotated[list[tuple[int, int]], Field(max_length=MOST_SPANS)]


class OnWords(Relations):
    """A pair's links between tokens, with the caller's id and the graph's fingerprint."""

    id: int | str | None
    graph: str


class OnPieces(TypedDict):
    """A pair's links between the pieces of the service's tokeniser."""

    id: int | str | None
    graph: str
    windows: list[PieceWindow]


class Failed(TypedDict):
    """An item of a batch that has no links, and why."""

    id: int | str | None
    error: str


class BatchRelations(TypedDict):
    """The reply to each item, in order."""

    batch: list[OnWords | OnPieces | Failed]


class PaperText(TypedDict):
    """A paper's text."""

    text: str


class ServedFile(ListedFile):
    """A file of the library. A copy has the `id` of its original, and an unreadable file none."""

    id: str | None


class Taken(TypedDict):
    """The id under which a paper is held."""

    id: str


class PaperDetails(DocumentJson):
    """A paper, why a part of it is unread, and each page's width and height in points."""

    warning: str
    pages: list[tuple[float, float]]


class PlacedAnswer(Answer):
    """An answer, with the id of its paper."""

    paper: str


class PlacedPassage(NearPassage):
    """A near passage, with the id of its paper."""

    paper: str


class Findings(TypedDict):
    """The answers or, if there are none, the nearest passages."""

    answers: list[PlacedAnswer]
    nearest: list[PlacedPassage]


class Health(TypedDict):
    """Which graph and reader are served."""

    status: str
    fingerprint: str
    edges: int
    reader: str | None


class Problem(TypedDict):
    """Why a request is refused. It is `invalid` if it does not fit this description."""

    detail: str
    invalid: NotRequired[bool]


def causes(errors: Sequence[Any]) -> str:
    """Pydantic's errors in short. Its own wording would repeat the whole input."""
    named = (
        f"{'.'.join(map(str, error['loc']))[:80] or 'item'}: {error['msg']}" for error in errors[:4]
    )
    return "; ".join(named).encode(errors="replace").decode()
