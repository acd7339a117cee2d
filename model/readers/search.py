"""Running any reader over examples of any length, and choosing their answers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from nsqa.model.readers.batch import Reading, on_device
from nsqa.model.readers.example import Example
from nsqa.model.readers.lengths import length_of
from nsqa.model.readers.reader import Decoding, Reader
from nsqa.model.readers.spans import Span, best_spans

CANDIDATES = 16
TOKENS_AT_ONCE = {"cpu": 4096, "cuda": 65536}


class _Window(NamedTuple):
    size: int
    example: int
    start: int


@torch.inference_mode()
def read(reader: Reader, examples: Sequence[Example]) -> Reading:
    """The logits for examples that each fit one window."""
    batch = on_device(reader.batcher(examples), _device(reader))
    reading: Reading = reader.network.eval()(batch)
    return reading


def find_spans(
    reader: Reader, examples: Sequence[Example], count: int = 1, apart: bool = False
) -> list[list[Span]]:
    """Each example's best spans over all its windows, the best first."""
    windows = sorted(
        _Window(end - start, number, start)
        for number, example in enumerate(examples)
        for start, end in reader.batcher.windows(example)
    )
    found: list[list[Span]] = [[] for _ in examples]
    for group in _batches(windows, TOKENS_AT_ONCE[_device(reader).type]):
        reading = read(reader, [examples[n].window(at, at + size) for size, n, at in group])
        best = best_spans(reading, reader.decoding.longest_answer, count, apart)
        for (_, number, at), spans in zip(group, best, strict=True):
            found[number] += [s._replace(first=s.first + at, last=s.last + at) for s in spans]
    return [sorted(spans, reverse=True)[:count] for spans in found]


def find_answers(reader: Reader, examples: Sequence[Example]) -> list[tuple[int, int]]:
    """Where each example's answer stands in its context; (0, 0) for none."""
    found = find_spans(reader, examples, CANDIDATES if reader.decoding.length_shift else 1)
    return [_choose(*pair, reader.decoding) for pair in zip(examples, found, strict=True)]


def _device(reader: Reader) -> torch.device:
    return next(reader.network.parameters()).device


def _batches(windows: list[_Window], tokens: int) -> Iterator[list[_Window]]:
    """With little padding: a batch ends where the windows get much shorter."""
    while windows:
        group = [windows.pop()]
        longest = group[0].size
        while (
            windows
            and longest * (len(group) + 1) <= tokens
            and windows[-1].size > 0.8 * longest - 8
        ):
            group.append(windows.pop())
        yield group


def _choose(example: Example, spans: list[Span], decoding: Decoding) -> tuple[int, int]:
    def shifted(span: Span) -> float:
        text = example.context[slice(*example.offsets(span.first, span.last))]
        return span.score + decoding.length_shift[length_of(text)]

    if not spans or (decoding.abstains and spans[0].score < 0):
        return 0, 0
    best = max(spans, key=shifted) if decoding.length_shift else spans[0]
    return example.offsets(best.first, best.last)
