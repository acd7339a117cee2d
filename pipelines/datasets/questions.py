"""A question with its answers, and finding those answers in the context."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nsqa.pipelines.storage import hash64

NOT_FOUND = -1
NEARBY = 20  # how far off, in characters, an offset may be and still say which occurrence is meant
AROUND = 90  # characters on each side of an occurrence that are compared with the question
MOST_OCCURRENCES = 200
_WORD = re.compile(r"\w+")


class Answer(NamedTuple):
    """`start` counts characters. Before `locate` it is only a hint, or NOT_FOUND."""

    text: str
    start: int = NOT_FOUND


class Question(NamedTuple):
    """No answers means unanswerable."""

    id: str
    context: str
    question: str
    answers: list[Answer]


class Unusable(NamedTuple):
    id: str
    reason: str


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
    return _WORD.findall(text.casefold())


def text_key(text: str) -> int:
    """The same number for the same words, whatever their case, spacing and punctuation."""
    return hash64(" ".join(words(text)))


def locate(answer: Answer, context: str, question: str) -> Answer:
    """The answer with its true offset: the one given, one near it, or the one asked about."""
    text = answer.text.strip()
    hints = []
    if answer.start >= 0:
        hint = answer.start + answer.text.index(text)
        if context.startswith(text, hint):
            return Answer(text, hint)
        hints = [len(context.encode()[:hint].decode(errors="ignore")), hint]
    spans = _occurrences(text, context)
    if not spans:
        return Answer(text)
    distance, span = min(
        ((abs(span[0] - hint), span) for span in spans for hint in hints),
        default=(NEARBY, spans[0]),
    )
    if distance >= NEARBY and len(spans) > 1:
        span = max(spans[:MOST_OCCURRENCES], key=lambda span: _fit(span, context, question))
    return Answer(context[slice(*span)], span[0])


def _occurrences(text: str, context: str) -> list[tuple[int, int]]:
    """Where the text stands, as whole words if it ever does, whatever its case and spacing."""
    pattern = r"\s+".join(map(re.escape, text.split()))
    for form in (rf"(?<!\w){pattern}(?!\w)", pattern):
        if spans := [match.span() for match in re.finditer(form, context, re.IGNORECASE)]:
            return spans
    return []


def _fit(span: tuple[int, int], context: str, question: str) -> float:
    """How much of the question stands around a span. Long and near words count most."""
    start, end = span
    before = words(context[max(start - AROUND, 0) : start].rpartition(". ")[2])[::-1]
    after = words(context[end : end + AROUND].partition(". ")[0])
    nearness = {
        word[:5]: 1 / (distance + 8)
        for distance, word in sorted([*enumerate(before), *enumerate(after)], reverse=True)
    }
    return sum(
        min(len(word), 6) * nearness.get(word[:5], 0) for word in sorted(set(words(question)))
    )
