"""The reader protocol: all that training, scoring and asking know of a network."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn

from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.example import Example

LONGEST_ANSWER = 30


class Decoding(NamedTuple):
    """What a reader's training data says about its answers."""

    longest_answer: int = LONGEST_ANSWER  # in tokens
    abstains: bool = False  # whether it was taught unanswerable questions
    length_shift: Sequence[float] = ()


class Attention(NamedTuple):
    """One example's attention over the question, and what each steering rule added to it."""

    without_rules: Tensor  # [C, Q]
    with_rules: Tensor  # [C, Q]
    rule_biases: list[Tensor]  # [C, Q] each


class Batcher(Protocol):
    """Turns examples into a network's input. It holds no weights, so workers can copy it."""

    def __call__(self, examples: Sequence[Example]) -> Any:
        """The network's input for examples that each fit one window."""

    def windows(self, example: Example) -> Iterator[tuple[int, int]]:
        """Runs of context tokens that the network can read at once."""
        ...

    def width(self, example: Example) -> int:
        """The positions that an example takes in a batch. Like ones need little padding."""
        ...


class Reader(Protocol):
    """A network that takes its batcher's batches and gives a `Reading`."""

    name: str
    network: nn.Module
    rules: RuleLayer
    batcher: Batcher
    decoding: Decoding
    frozen: str  # a fingerprint of the weights that it needs but does not train; empty if none
    is_paddable: bool  # whether its batches read the same with zeros added in any dimension

    def half_type(self, device: torch.device) -> torch.dtype | None:
        """The 16-bit type that it trains best in there, if any."""

    def attention(self, example: Example) -> Attention | None:
        """Its attention over the question, if it has a single one to show."""

    def freeze(self) -> None:
        """Get ready to answer with the weights that are loaded. It cannot be trained after."""

    def save_shape(self, folder: Path) -> None:
        """Write any files that it needs, besides settings and weights, to be built again."""
