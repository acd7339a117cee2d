"""What all readers' batches share. B examples, C context tokens and Q question tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

from nsqa.model.readers.example import Example

MASKED = -1e4  # nothing after a softmax, yet finite in half precision


class SparseLinks(NamedTuple):
    """A batch's links, sparse until they reach the device."""

    places: Tensor  # [4, links] each one's relation, example, context token and question token
    weights: Tensor  # [links]

    def dense(self, *shape: int) -> Tensor:
        """The matrix [relations, B, C, Q]."""
        matrix = self.weights.new_zeros(shape)
        flat, *others = self.places
        for size, places in zip(shape[1:], others, strict=True):
            flat = places.add(flat, alpha=size)
        matrix.view(-1).scatter_reduce_(0, flat, self.weights, "amax")  # padding changes nothing
        return matrix

    def part(self, rows: slice) -> "SparseLinks":
        """Those of some examples, which count from 0 again."""
        kept = (self.places[1] >= rows.start) & (self.places[1] < rows.stop)
        places = self.places[:, kept]
        places[1] -= rows.start
        return SparseLinks(places, self.weights[kept])


class LinkFilter(NamedTuple):
    """Which links a network sees, and whether each counts as 1."""

    shown: np.ndarray  # [relations] of truth values
    binary: bool

    def __call__(self, examples: Sequence[Example]) -> SparseLinks:
        """The links of a batch."""
        columns = zip(*(example.links for example in examples), strict=True)
        contexts, questions, relations, weights = map(np.concatenate, columns)
        rows = np.repeat(np.arange(len(examples)), [len(e.links.weight) for e in examples])
        kept = self.shown[relations]
        places = np.stack((relations, rows, contexts, questions), dtype=np.int64)
        weights = np.ones_like(weights) if self.binary else weights
        return SparseLinks(
            torch.from_numpy(places.compress(kept, 1)), torch.from_numpy(weights[kept])
        )


class Reading(NamedTuple):
    """Logits count against "no answer here", which stands at 0, so they compare across passages."""

    start: Tensor  # [B, C]
    end: Tensor  # [B, C]
    plain_scores: Tensor | None = None  # [B, C, Q] attention before the rules
    steered_scores: Tensor | None = None  # [B, C, Q] and after them
    inside: Tensor | None = None  # [B, C] that a token of a list's span is part of an item
    yes: Tensor | None = None  # [B] that the answer is yes, not no


def rounded(size: int) -> int:
    """4, 8, 12, ... 32, 40, ... 128, 144, ... Each new shape makes the CPU kernels compile anew."""
    step = 4 if size <= 32 else 1 << max(size.bit_length() - 4, 3)
    return max(-(-size // step), 1) * step


def padded_sizes(examples: Sequence[Example]) -> tuple[int, int]:
    """C and Q of a batch."""
    return (
        rounded(max(len(example.context_tokens) for example in examples)),
        rounded(max(len(example.question_tokens) for example in examples)),
    )


def on_device[Batch](batch: Batch, device: torch.device) -> Batch:
    """The batch with all its tensors moved."""
    if device.type == "cpu":
        return batch
    # From pinned memory, the host need not wait for the copy. A tensor with gaps would be
    # gathered in memory that is not pinned.
    moved: Batch = tree_map_only(
        Tensor, lambda t: t.contiguous().pin_memory().to(device, non_blocking=True), batch
    )
    return moved
