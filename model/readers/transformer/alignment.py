"""Links between tokens, carried over to the word pieces of any fast tokeniser."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nsqa.errors import NsqaError
from nsqa.model.readers.example import Example, Links

WINDOW = 384  # pieces


class PieceTokens(NamedTuple):
    """[P] for each piece, the token of its text that it is part of; -1 outside that text."""

    context: np.ndarray
    question: np.ndarray


class Window(NamedTuple):
    """As much of a pair as fits a model at once. Its links join positions in `inputs`."""

    inputs: dict[str, list[int]]  # as the tokeniser names them
    offsets: list[tuple[int, int]]  # of each piece, in its own text
    tokens: PieceTokens
    links: Links


def piece_tokens(
    example: Example, sides: Sequence[int | None], ends: np.ndarray, shift: int = 0
) -> PieceTokens:
    """From each piece's text (0 or 1) and where it ends [P]; the context begins at `shift`."""
    side = np.array(sides, float)
    context = np.maximum(example.context_starts.searchsorted(ends + shift) - 1, 0)
    question = example.question_starts.searchsorted(ends) - 1
    return PieceTokens(np.where(side == 1, context, -1), np.where(side == 0, question, -1))


def align(examples: Sequence[Example], tokenizer: Any, size: int = WINDOW) -> list[list[Window]]:
    """Each example's windows of up to `size` pieces, which overlap by a quarter."""
    if not getattr(tokenizer, "is_fast", False):
        raise NsqaError("Links need a fast tokeniser, which knows its pieces' offsets.")
    room = size // 2 - tokenizer.num_special_tokens_to_add(True)
    for question in (e.question for e in examples if len(e.question.encode()) >= room):
        if len(tokenizer.tokenize(question)) >= room:
            raise NsqaError(f"The question {question[:40]!r}... fills half a window of {size}.")
    encoded = tokenizer(
        [example.question for example in examples],
        [example.context for example in examples],
        truncation="only_second",
        max_length=size,
        stride=size // 4,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    owners, offsets = encoded.pop("overflow_to_sample_mapping"), encoded.pop("offset_mapping")
    windows: list[list[Window]] = [[] for _ in examples]
    for row, owner in enumerate(owners):
        ends = np.array([end for _, end in offsets[row]])
        tokens = piece_tokens(examples[owner], encoded.sequence_ids(row), ends)
        inputs = {name: values[row] for name, values in encoded.items()}
        windows[owner].append(
            Window(inputs, offsets[row], tokens, _spread(examples[owner].links, tokens))
        )
    return windows


def _spread(links: Links, tokens: PieceTokens) -> Links:
    """Each link once for every pair of its two tokens' pieces."""
    rows, chosen = _pieces_of(links.context, tokens.context)
    columns, again = _pieces_of(links.question[chosen], tokens.question)
    chosen = chosen[again]
    return Links(rows[again], columns, links.relation[chosen], links.weight[chosen])


def _pieces_of(wanted: np.ndarray, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pieces of each wanted token, and for each of them which of the wanted it is of."""
    pieces = (tokens >= 0).nonzero()[0]
    ordered = tokens[pieces]
    firsts = ordered.searchsorted(wanted)
    counts = ordered.searchsorted(wanted, "right") - firsts
    owners = np.arange(len(wanted)).repeat(counts)
    return pieces[np.arange(len(owners)) + (firsts - counts.cumsum() + counts)[owners]], owners
