"""From a reader's logits to an answer of some kind: a span, a list, yes or no."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nsqa.model.readers.example import Example, Kind
from nsqa.model.readers.spans import Span

_OPENS_POLAR = re.compile(
    r"\W*((in|for|on|at|with|according)\b[^,?]*,\s*)?"
    r"(is|are|was|were|do|does|did|can|could|has|have|had|will|would|should)(n[’']t)?\b",
    re.I,
)
_OFFERS_A_CHOICE = re.compile(r"\bor\b(?! not)", re.I)
_ASKS_POLITELY = re.compile(r"\W*(can|could|would|will) you\b", re.I)
_JOINERS = {",", ";", "and", "or", "&"}


class Reply(NamedTuple):
    """An answer within one example. For yes and no, `items` is the span that shows it."""

    kind: Kind
    items: list[tuple[int, int]]  # offsets in the context
    logit: float  # of the likeliest span; above 0, it beats "no answer here"
    chance: float  # of this span, among all spans and no answer
    presence: float  # the log odds that the context holds any answer
    agreement: float = 0  # its expected F1 against the reader's other likely spans
    yes: float = 0  # the log odds of yes against no

    def is_beside(self, other: "Reply") -> bool:
        """Whether another span of its example is a further answer. A verdict stands alone."""
        is_apart = other.items[-1][1] <= self.items[0][0] or self.items[-1][1] <= other.items[0][0]
        return is_apart and self.kind in ("span", "list")

    def text(self, context: str) -> str:
        """The answer as it is shown and scored."""
        if self.kind in ("yes", "no"):
            return self.kind
        return ", ".join(context[start:end] for start, end in self.items)


def span_reply(example: Example, span: Span, presence: float) -> Reply:
    """The span as it stands."""
    items = [example.offsets(span.first, span.last)]
    return Reply("span", items, logit=span.score, chance=span.chance, presence=presence)


def agreed_reply(
    example: Example, spans: Sequence[Span], presence: float, inside: np.ndarray, yes: float
) -> Reply:
    """The span that agrees best with all: as a verdict's evidence, or cut by `inside` [C]."""
    fits = agreements(spans)
    span = spans[fits.argmax()]
    reply = span_reply(example, span, presence)
    reply = reply._replace(logit=spans[0].score, agreement=fits.max().item())
    if is_polar(example.question):
        return reply._replace(kind="yes" if yes >= 0 else "no", yes=yes)
    items = items_of(example, span, inside)
    return reply._replace(kind="list" if items[1:] else "span", items=items)


def is_polar(question: str) -> bool:
    """Whether the question asks for yes or no."""
    opens = _OPENS_POLAR.match(question)
    is_choice = _OFFERS_A_CHOICE.search(question) and not re.search(r"\b(any|either)\b", question)
    return bool(opens and not is_choice and not _ASKS_POLITELY.match(question))


def agreements(spans: Sequence[Span]) -> np.ndarray:
    """Each span's expected F1, were the right answer drawn from them by their scores."""
    scores, firsts, lasts = np.array([span[:3] for span in spans]).T
    shared = (np.minimum.outer(lasts, lasts) - np.maximum.outer(firsts, firsts) + 1).clip(0)
    sizes, odds = lasts - firsts + 1, np.exp(scores - scores.max())
    return np.asarray((2 * shared / np.add.outer(sizes, sizes)) @ odds / odds.sum())


def items_of(example: Example, span: Span, inside: np.ndarray) -> list[tuple[int, int]]:
    """The span cut at its gaps: runs of tokens whose logit `inside` [C] is below 0."""
    tokens, items = example.context_tokens, [[span.first, span.first]]
    for at in range(span.first + 1, span.last + 1):
        if inside[at] >= 0 or at == span.last:
            # Items stand apart by a comma or a conjunction; any other gap is the reader's doubt.
            if _JOINERS.isdisjoint(gap := tokens[items[-1][1] + 1 : at]) and "." not in gap:
                items[-1][1] = at
            else:
                items.append([at, at])
    return [example.offsets(first, last) for first, last in items]
