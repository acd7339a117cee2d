"""Batches of word pieces, with each piece tied to its token."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from nsqa.errors import NsqaError
from nsqa.model.readers.batch import LinkFilter, padded_sizes
from nsqa.model.readers.example import Example
from nsqa.model.readers.spans import windows
from nsqa.model.readers.transformer.alignment import INPUTS, WINDOW, piece_tokens
from nsqa.model.readers.transformer.network import PieceBatch

if TYPE_CHECKING:
    from nsqa.model.readers.transformer.encoders import Pieces

MOST_PIECES = 4096  # for a model that states no limit
LEAST_CONTEXT = 64
MARGIN = 4  # a window's edge can split into other pieces than it does within the whole text


class PieceBatcher:
    """Batches for a model with `positions` pieces at most; -1 if it has no fixed window."""

    def __init__(self, links: LinkFilter, pieces: "Pieces", positions: int) -> None:
        self.links, self.pieces = links, pieces
        limits = (pieces.longest, positions, MOST_PIECES)
        self.longest: int = min(limit for limit in limits if limit > 0)

    def _pieces(self, text: str) -> np.ndarray:
        """Where each of the text's pieces ends."""
        self.pieces.backend.no_truncation()
        self.pieces.backend.no_padding()
        offsets = self.pieces.backend.encode(text, add_special_tokens=False).offsets
        return np.array([end for _, end in offsets], int)

    def _encoded(self, examples: Sequence[Example]) -> list[Any]:
        """Each question with its context, padded to one length."""
        backend, pad = self.pieces.backend, self.pieces.pad
        backend.enable_truncation(self.longest, strategy="only_second")
        backend.enable_padding(pad_id=pad, pad_to_multiple_of=None if self.longest % 8 else 8)
        pairs = [(e.question, e.context[slice(*e.offsets(0, -1))]) for e in examples]
        encoded: list[Any] = backend.encode_batch(pairs)
        return encoded

    def _room(self, question: str, window: int) -> int:
        size = len(self._pieces(question))
        room: int = window - size - self.pieces.backend.num_special_tokens_to_add(True) - MARGIN
        if room < min(LEAST_CONTEXT, window // 4):
            raise NsqaError(
                f"The question {question[:40]!r}... has {size:,} word pieces, which leaves no room "
                f"for text in this reader's window of {window}. Shorten it."
            )
        return room

    def windows(self, example: Example) -> Iterator[tuple[int, int]]:
        """Runs of context tokens whose pieces fit beside the question's."""
        tokens = example.context_starts.searchsorted(self._pieces(example.context)) - 1
        costs = np.bincount(tokens.clip(0), minlength=len(example.context_starts))
        return windows(costs, self._room(example.question, min(WINDOW, self.longest)))

    def width(self, example: Example) -> int:
        """The pieces of its question and its context."""
        context = example.context[slice(*example.offsets(0, -1))]
        return len(self._pieces(example.question)) + len(self._pieces(context))

    def __call__(self, examples: Sequence[Example]) -> PieceBatch:
        """The network's input."""
        spans = [example.offsets(0, -1) for example in examples]
        for example in examples:
            self._room(example.question, self.longest)
        encoded = self._encoded(examples)
        inputs = {
            name: np.array([getattr(one, field) for one in encoded], np.int64)
            for name, field in INPUTS.items()
            if name in self.pieces.inputs
        }
        ends = np.array([[end for _, end in one.offsets] for one in encoded])
        context_words, question_words = np.full((2, *ends.shape), -1)
        size, question_size = padded_sizes(examples)
        # Such models put "no answer here" at [CLS], which XLNet has last and most others first.
        nulls = (inputs["input_ids"] == self.pieces.cls).argmax(1)
        firsts, lasts = np.full((2, len(examples), size), -1)
        for row, (example, (start, _)) in enumerate(zip(examples, spans, strict=True)):
            own = piece_tokens(example, encoded[row].sequence_ids, ends[row], start)
            context_words[row], question_words[row] = own
            read = np.flatnonzero(own.context >= 0)
            tokens = own.context[read]
            # A token that shares its piece with the next one takes that piece. One with none,
            # cut off or unknown to the tokeniser, takes that of no answer.
            numbers, pieces = np.arange(len(example.context_tokens)), np.append(read, nulls[row])
            first = tokens.searchsorted(numbers)
            last = np.maximum(tokens.searchsorted(numbers, "right") - 1, first)
            firsts[row, : len(numbers)], lasts[row, : len(numbers)] = pieces[first], pieces[last]
        question_words = question_words[:, : np.nonzero(question_words >= 0)[1].max(initial=0) + 1]
        return PieceBatch(
            {name: torch.from_numpy(values) for name, values in inputs.items()},
            context_words=torch.from_numpy(context_words),
            question_words=torch.from_numpy(question_words),
            first_pieces=torch.from_numpy(firsts),
            last_pieces=torch.from_numpy(lasts),
            null_pieces=torch.from_numpy(nulls)[:, None],
            question_size=question_size,
            links=self.links(examples),
        )
