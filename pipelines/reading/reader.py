"""What all readers share: windows, batches and span search over examples of any length."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from torch import nn
from torch.utils._pytree import tree_map_only

from nsqa.kg.relations import RELATIONS
from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.batch import Links, Reading
from nsqa.model.readers.spans import Span, best_spans
from nsqa.pipelines.features.shards import Example
from nsqa.pipelines.reading.lengths import length_of
from nsqa.pipelines.training.settings import Settings

CANDIDATES = 16
TOKENS_AT_ONCE = {"cpu": 4096, "cuda": 65536}


def on_device(value: Any, device: torch.device) -> Any:
    return tree_map_only(torch.Tensor, lambda tensor: tensor.to(device, non_blocking=True), value)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether this is a CPU on which 16-bit arithmetic is faster."""
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def rounded(size: int) -> int:
    """4, 8, 12, ... 32, 40, ... 128, 144, ... Each new shape makes the CPU kernels compile anew."""
    step = 4 if size <= 32 else 1 << max(size.bit_length() - 4, 3)
    return max(-(-size // step), 1) * step


def padded(values: np.ndarray, lengths: Sequence[int]) -> torch.Tensor:
    """Rows that were laid end to end, as a matrix."""
    mask = np.arange(rounded(max(lengths))) < np.array(lengths)[:, None]
    matrix = np.zeros(mask.shape, np.int64)
    matrix[mask] = values
    return torch.from_numpy(matrix)


class Batcher(ABC):
    """Turns examples into one kind of network's input. Holds no weights, so workers can copy it."""

    def __init__(self, settings: Settings) -> None:
        self.chosen = np.isin(RELATIONS, settings.relations)
        self.binary = settings.binary

    @abstractmethod
    def __call__(self, examples: Sequence[Example]) -> Any: ...

    @abstractmethod
    def windows(self, example: Example) -> Iterator[tuple[int, int]]:
        """Runs of context tokens that the network can read at once."""

    def links(self, examples: Sequence[Example]) -> Links:
        columns = list(zip(*examples, strict=True))[-4:]
        contexts, questions, relations, weights = map(np.concatenate, columns)
        rows = np.repeat(np.arange(len(examples)), list(map(len, columns[0])))
        shape = (
            len(RELATIONS),
            len(examples),
            rounded(max(len(example.context_tokens) for example in examples)),
            rounded(max(len(example.question_tokens) for example in examples)),
        )
        kept = self.chosen[relations]
        places = np.ravel_multi_index((relations, rows, contexts, questions), shape)
        weights = np.ones_like(weights) if self.binary else weights
        return Links(torch.from_numpy(places[kept]), torch.from_numpy(weights[kept]))


@dataclass
class Reader:
    """A network with its batcher. One that `abstains` was taught unanswerable questions."""

    name: str
    network: nn.Module
    batcher: Batcher
    abstains: bool = False
    length_shift: Sequence[float] = ()

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @property
    def rules(self) -> RuleLayer:
        return cast(RuleLayer, self.network.rules)

    @torch.inference_mode()
    def read(self, examples: Sequence[Example]) -> Reading:
        self.network.eval()
        return self.network(on_device(self.batcher(examples), self.device))

    def spans(
        self, examples: Sequence[Example], count: int = 1, apart: bool = False
    ) -> list[list[Span]]:
        """Each example's best spans over all its windows, the best first."""
        parts = [
            (end - start, number, start)
            for number, example in enumerate(examples)
            for start, end in self.batcher.windows(example)
        ]
        parts.sort()
        found: list[list[Span]] = [[] for _ in examples]
        while parts:
            group = [parts.pop()]
            longest = group[0][0]
            # Little padding: a batch ends where the windows get much shorter.
            while (
                parts
                and longest * (len(group) + 1) <= TOKENS_AT_ONCE[self.device.type]
                and parts[-1][0] > 0.8 * longest - 8
            ):
                group.append(parts.pop())
            reading = self.read([examples[n].window(at, at + size) for size, n, at in group])
            for (_, number, at), spans in zip(
                group, best_spans(reading, count, apart), strict=True
            ):
                found[number] += [s._replace(first=s.first + at, last=s.last + at) for s in spans]
        return [sorted(spans, reverse=True)[:count] for spans in found]

    def answers(self, examples: Sequence[Example]) -> list[tuple[int, int]]:
        """Where each answer stands in the original text; (0, 0) for none."""
        found = self.spans(examples, CANDIDATES if self.length_shift else 1)
        return list(map(self._choose, examples, found))

    def _choose(self, example: Example, spans: list[Span]) -> tuple[int, int]:
        def shifted(span: Span) -> float:
            text = example.context[slice(*example.offsets(span.first, span.last))]
            return span.score + self.length_shift[length_of(text)]

        if not spans or (self.abstains and spans[0].score < 0):
            return 0, 0
        best = max(spans, key=shifted) if self.length_shift else spans[0]
        return example.offsets(best.first, best.last)
