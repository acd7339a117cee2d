"""Running any reader over examples of any length, and choosing their answers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from nsqa.model.readers.batch import MASKED, Reading, on_device
from nsqa.model.readers.example import Example
from nsqa.model.readers.lengths import length_of
from nsqa.model.readers.reader import Decoding, Reader
from nsqa.model.readers.replies import Reply, agreed_reply, span_reply
from nsqa.model.readers.spans import Span, best_spans, presence

CANDIDATES = 16  # spans that are weighed by their length
LIST_CANDIDATES = 64  # spans that are weighed by their agreement
TOKENS_AT_ONCE = {"cpu": 4096, "cuda": 65536}


class _Window(NamedTuple):
    width: int
    owner: int  # the number of its example
    part: Example


@torch.inference_mode()
def read(reader: Reader, examples: Sequence[Example]) -> Reading:
    """The logits for examples that each fit one window."""
    batch = on_device(reader.batcher(examples), _device(reader))
    reading: Reading = reader.network.eval()(batch)
    return reading


def find_replies(
    reader: Reader, examples: Sequence[Example], count: int = 1, lead_ins: Sequence[int] = ()
) -> list[list[Reply]]:
    """Each example's best replies over all its windows, the best first.

    No reply begins within an example's lead-in: so many characters of its context.
    """
    windows = [
        _Window(reader.batcher.width(part := example.window(start, end)), number, part)
        for number, example in enumerate(examples)
        for start, end in reader.batcher.windows(example)
    ]
    windows.sort(key=lambda window: window.width)
    found: list[list[tuple[float, Reply]]] = [[] for _ in examples]
    for group in _batches(windows, TOKENS_AT_ONCE[_device(reader).type]):
        parts = [window.part for window in group]
        reading = read(reader, parts)
        if any(lead_ins):
            shut = [w.part.context_starts.searchsorted(lead_ins[w.owner]) for w in group]
            is_shut = torch.arange(reading.start.size(1)) < torch.tensor(shut)[:, None]
            start = reading.start.masked_fill(is_shut.to(reading.start.device), MASKED)
            reading = reading._replace(start=start)
        replies = _replies(reading, parts, reader, count)
        for window, ranked in zip(group, replies, strict=True):
            found[window.owner] += ranked
    return [[reply for _, reply in sorted(ranked, reverse=True)[:count]] for ranked in found]


def _replies(
    reading: Reading, examples: Sequence[Example], reader: Reader, count: int
) -> Iterator[list[tuple[float, Reply]]]:
    """For each example, its best reply and up to `count` beside it, each with its ranking score."""
    decoding, distinct = reader.decoding, reader.rules.relations.index("distinct")
    longest, has_heads = decoding.longest_answer, reading.inside is not None
    wanted = LIST_CANDIDATES if has_heads else CANDIDATES if decoding.length_shift else 1
    likely, presences = best_spans(reading, longest, wanted), presence(reading).tolist()
    apart = best_spans(reading, longest, count, apart=True) if count > 1 else [[]] * len(likely)
    for row, (example, spans) in enumerate(zip(examples, likely, strict=True)):
        if not spans:
            yield []
            continue
        ranks = [_shifted(example, span, decoding) for span in spans]
        if reading.inside is not None and reading.yes is not None:
            inside, yes = reading.inside[row].cpu().numpy(), reading.yes[row].item()
            best = agreed_reply(example, spans, presences[row], inside, yes, distinct)
        else:
            best = span_reply(example, spans[int(np.argmax(ranks))], presences[row])
            best = best._replace(logit=spans[0].score)
        others = (span_reply(example, span, presences[row]) for span in apart[row])
        yield [(max(ranks), best), *((one.logit, one) for one in others if best.is_beside(one))]


def _shifted(example: Example, span: Span, decoding: Decoding) -> float:
    if not decoding.length_shift:
        return span.score
    text = example.context[slice(*example.offsets(span.first, span.last))]
    return span.score + decoding.length_shift[length_of(text)]


def _device(reader: Reader) -> torch.device:
    return next(reader.network.parameters()).device


def _batches(windows: list[_Window], tokens: int) -> Iterator[list[_Window]]:
    """With little padding: a batch ends where the windows get much shorter."""
    while windows:
        group = [windows.pop()]
        longest = group[0].width
        while (
            windows
            and longest * (len(group) + 1) <= tokens
            and windows[-1].width > 0.9 * longest - 4
        ):
            group.append(windows.pop())
        yield group
