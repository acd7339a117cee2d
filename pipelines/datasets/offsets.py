"""Finding an answer in its context, when its offset is missing or wrong."""

import re
from collections.abc import Iterator
from itertools import islice

from nsqa.pipelines.datasets.questions import Answer, words

NEARBY = 20  # how far off, in characters, an offset may be and still say which occurrence is meant
AROUND = 90  # characters on each side of an occurrence that are compared with the question
MOST_OCCURRENCES = 200
MOST_TRIED = 5000
_WORD_CHARACTER = re.compile(r"\w")

type Span = tuple[int, int]


def locate(answer: Answer, context: str, question: str) -> Answer:
    """The answer with its true offset: the one given, one near it, or the one asked about."""
    text = answer.text.strip()
    hints = []
    if answer.start >= 0:
        hint = answer.start + answer.text.index(text)
        if context.startswith(text, hint):
            return Answer(text, hint)
        hints = [len(context.encode()[:hint].decode(errors="ignore")), hint]
    spans = list(islice(_occurrences(text, context), MOST_TRIED))
    if not spans:
        return Answer(text)
    spans = [span for span in spans if _is_whole(span, context)] or spans
    distance, span = min(
        ((abs(span[0] - hint), span) for span in spans for hint in hints),
        default=(NEARBY, spans[0]),
    )
    if distance >= NEARBY and len(spans) > 1:
        span = max(spans[:MOST_OCCURRENCES], key=lambda span: _fit(span, context, question))
    return Answer(context[slice(*span)], span[0])


def _occurrences(text: str, context: str) -> Iterator[Span]:
    """Where the text stands, whatever its case and spacing. Unlike a pattern, `find` is linear."""
    wanted, searched = (re.sub(r"\s+", " ", _lower(part)) for part in (text, context))
    gaps = [gap.span() for gap in re.finditer(r"\s{2,}", context)][::-1]
    lost = 0  # characters of spacing that `searched` lacks so far

    def in_context(at: int) -> int:
        nonlocal lost
        while gaps and gaps[-1][0] < at + lost:
            start, end = gaps.pop()
            lost += end - start - 1
        return at + lost

    end = 0
    while (start := searched.find(wanted, end)) >= 0:
        end = start + len(wanted)
        yield in_context(start), in_context(end)


def _lower(text: str) -> str:
    """Lower case of the same length; İ alone would grow."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _is_whole(span: Span, context: str) -> bool:
    start, end = span
    return not _WORD_CHARACTER.search(context[max(start - 1, 0) : start] + context[end : end + 1])


def _fit(span: Span, context: str, question: str) -> float:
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
