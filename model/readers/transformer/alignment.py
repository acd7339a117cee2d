"""Links between tokens, carried over to the word pieces of any fast tokeniser."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nsqa.errors import NsqaError
from nsqa.model.readers.example import Example, Links

WINDOW = 384  # pieces
INPUTS = {"input_ids": "ids", "token_type_ids": "type_ids", "attention_mask": "attention_mask"}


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
    side = np.array([-1 if side is None else side for side in sides])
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
    # Its Rust half, as the Python half would double the time. That sets these again at each call.
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.enable_truncation(size, stride=size // 4, strategy="only_second")
    encoded = backend.encode_batch([(example.question, example.context) for example in examples])
    names = [name for name in tokenizer.model_input_names if name in INPUTS]
    return [
        [_window(example, part, names) for part in (first, *first.overflowing)]
        for example, first in zip(examples, encoded, strict=True)
    ]


def _window(example: Example, encoding: Any, names: list[str]) -> Window:
    offsets = encoding.offsets
    tokens = piece_tokens(example, encoding.sequence_ids, np.array([end for _, end in offsets]))
    inputs = {name: getattr(encoding, INPUTS[name]) for name in names}
    return Window(inputs, offsets, tokens, _spread(example.links, tokens))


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
