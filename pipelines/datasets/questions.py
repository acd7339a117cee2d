"""A question with its answers, as read from a file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nsqa.pipelines.workspace.storage import hash64

NOT_FOUND = -1
PAIR = "pair"  # the kind of two texts that come with no answers, such as evidence and a claim
LONGEST_QUESTION = 2_000
_WORD = re.compile(r"\w+")


class Answer(NamedTuple):
    """`start` counts characters. Before `locate` it is only a hint, or NOT_FOUND."""

    text: str
    start: int = NOT_FOUND


class Question(NamedTuple):
    """No answers means unanswerable. `split` is the one that its row names, if any."""

    id: str
    context: str
    question: str
    answers: list[Answer]
    split: str = ""
    kind: str = "span"  # or list, yes or no: what the answers are, as in a reader's `Example`
    paper: str = ""  # the paper that the context is a passage of
    extra: str = ""  # the row's other fields, as a JSON object


class Unusable(NamedTuple):
    """A row that is left out, and why."""

    id: str
    reason: str
    split: str = ""


def with_distinct_ids(entries: Iterable[Question | Unusable]) -> Iterator[Question | Unusable]:
    """Predictions are stored by id, so a repeated one gets a number: q1, q1#2, q1#3."""
    uses = Counter[str]()
    for entry in entries:
        name = entry.id
        while uses[name]:
            uses[name] += 1
            name = f"{name}#{uses[name]}"
        uses[name] = 1
        yield entry._replace(id=name)


def words(text: str) -> list[str]:
    """The runs of letters and digits, in lower case."""
    return _WORD.findall(text.casefold())


def text_key(text: str) -> int:
    """The same number for the same words, whatever their case, spacing and punctuation."""
    return hash64(" ".join(words(text)))
