"""From a reader's logits to an answer of some kind: a span, a list, yes or no."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nsqa.model.readers.example import Example, Kind
from nsqa.model.readers.items import items_of
from nsqa.model.readers.spans import Span

_OPENS_POLAR = re.compile(
    r"\W*((in|for|on|at|with|according)\b[^,?]*,\s*)?"
    r"(is|are|was|were|do|does|did|can|could|has|have|had|will|would|should)(n[’']t)?\b",
    re.I,
)
_OFFERS_A_CHOICE = re.compile(r"\bor\b(?! not)", re.I)
_ASKS_POLITELY = re.compile(r"\W*(can|could|would|will) you\b", re.I)
_NEGATION = re.compile(r"\b(no|not(?! only)|never|neither|nor|cannot|without)\b|n[’']t\b", re.I)
NEGATED_WITHIN = 3  # tokens


class Reply(NamedTuple):
    """An answer within one example. For yes and no, `items` is the span that shows it."""

    kind: Kind
    items: list[tuple[int, int]]  # offsets in the context
    logit: float  # of the likeliest span; above 0, it beats "no answer here"
    chance: float  # of this span, among all spans and no answer
    presence: float  # the log odds that the context holds any answer
    agreement: float = 0  # its expected F1 against the reader's other likely spans
    yes: float = 0  # the log odds of yes against no

    def with_verdict(self, yes: float) -> "Reply":
        """The reply as a yes or a no, by the log odds of yes."""
        return self._replace(kind="yes" if yes >= 0 else "no", yes=yes)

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
    example: Example,
    spans: Sequence[Span],
    presence: float,
    inside: np.ndarray,
    yes: float,
    distinct: int,
) -> Reply:
    """The span that agrees best with all: as a verdict's evidence, or cut by `inside` [C]."""
    fits = agreements(spans)
    span = spans[int(fits.argmax())]
    reply = span_reply(example, span, presence)
    reply = reply._replace(logit=spans[0].score, agreement=fits.max().item())
    if is_polar(example.question):
        return reply.with_verdict(-math.inf if is_denied(example, span, distinct) else yes)
    items = items_of(example, span, inside)
    return reply._replace(kind="list" if items[1:] else "span", items=items)


def is_polar(question: str) -> bool:
    """Whether the question asks for yes or no."""
    opens = _OPENS_POLAR.match(question)
    is_choice = _OFFERS_A_CHOICE.search(question) and not re.search(r"\b(any|either)\b", question)
    return bool(opens and not is_choice and not _ASKS_POLITELY.match(question))


def is_denied(example: Example, span: Span, distinct: int) -> bool:
    """Whether the span negates a word of the question. Too few examples show the reader that.

    `distinct` is the code of links between opposites: "not private" does not deny "public".
    """
    if _NEGATION.search(example.question.replace("or not", "")):
        return False
    links = example.links.take(example.links.relation != distinct)
    linked = links.context[
        (links.weight == 1) & (links.context > span.first) & (links.context <= span.last)
    ]
    before = (" ".join(example.context_tokens[max(at - NEGATED_WITHIN, 0) : at]) for at in linked)
    return any(_NEGATION.search(words.rpartition(",")[2]) for words in before)


def agreements(spans: Sequence[Span]) -> np.ndarray:
    """Each span's expected F1, were the right answer drawn from them by their scores."""
    scores, firsts, lasts = np.array([span[:3] for span in spans]).T
    shared = (np.minimum.outer(lasts, lasts) - np.maximum.outer(firsts, firsts) + 1).clip(0)
    sizes, odds = lasts - firsts + 1, np.exp(scores - scores.max())
    return np.asarray((2 * shared / np.add.outer(sizes, sizes)) @ odds / odds.sum())
