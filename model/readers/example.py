"""What a reader reads: a question, a context and the links between their tokens."""

from typing import Literal, NamedTuple, TypedDict

import numpy as np

FULL_STOP = "."  # ends a sentence; those of abbreviations and numbers are inside their tokens

# What an example's answers are: alternatives, the items of one list, or what shows a yes or a no.
type Kind = Literal["span", "list", "yes", "no"]


def gold_texts(kind: str, answers: list[str]) -> list[str]:
    """The texts that count as right, given the answers that are marked in a context."""
    if kind == "span":
        return answers
    return [", ".join(answers) if kind == "list" else kind]


class GoldAnswer(TypedDict):
    """A right answer. Both tokens are inside it; the numbers are -1 if the context lacks it."""

    text: str
    start: int
    first_token: int
    last_token: int


class Links(NamedTuple):
    """Parallel arrays, sorted by context token."""

    context: np.ndarray
    question: np.ndarray
    relation: np.ndarray
    weight: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> "Links":
        """The links at these positions."""
        return Links._make(column[chosen] for column in self)


class Example(NamedTuple):
    """A row of a shard, or a passage of a paper with a question. Starts count characters."""

    id: str
    context_key: int
    question_key: int
    context: str
    question: str
    context_tokens: np.ndarray
    context_starts: np.ndarray
    question_tokens: np.ndarray
    question_starts: np.ndarray
    answers: list[GoldAnswer]
    links: Links
    kind: Kind = "span"

    @property
    def gold_texts(self) -> list[str]:
        """The answers that count as right; none if there is no answer."""
        return gold_texts(self.kind, [answer["text"] for answer in self.answers])

    @property
    def answer_tokens(self) -> tuple[int, int]:
        """The first answer's first and last token, or a whole list's; -1 for none."""
        spans = [(a["first_token"], a["last_token"]) for a in self.answers if a["start"] >= 0]
        if spans and self.kind == "list":
            return min(spans)[0], max(last for _, last in spans)
        return spans[0] if spans else (-1, -1)

    def offsets(self, first: int, last: int) -> tuple[int, int]:
        """Where a run of context tokens stands in the original text."""
        end = self.context_starts[last] + len(self.context_tokens[last])
        return int(self.context_starts[first]), int(end)

    def window(self, start: int, end: int) -> "Example":
        """The same question about some of the context's tokens. Answers keep their old numbers."""
        if start == 0 and end >= len(self.context_tokens):
            return self
        rows = self.links.context
        inside = slice(rows.searchsorted(start), rows.searchsorted(end))
        _, question, relation, weight = self.links
        return self._replace(
            context_tokens=self.context_tokens[start:end],
            context_starts=self.context_starts[start:end],
            links=Links(rows[inside] - start, question[inside], relation[inside], weight[inside]),
        )
