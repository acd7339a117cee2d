"""Windows, the loss and span search, for every reader."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from nsqa.model.readers.batch import MASKED, Reading

NO_ANSWER = -1


class Span(NamedTuple):
    """A run of context tokens, both ends included."""

    score: float  # above 0, it beats "no answer here"
    first: int
    last: int
    chance: float  # among the window's spans and no answer


class Targets(NamedTuple):
    """What a batch should give. -1 stands where there is nothing to learn."""

    spans: Tensor  # [B, 2] first and last token
    inside: Tensor  # [B, C] within the span, 1 for an item's token and 0 between items
    yes: Tensor  # [B, 1] 1 for yes and 0 for no
    counts: Tensor  # [B] 1, or 0 for an example that only fills a place


def windows(costs: np.ndarray, room: int) -> Iterator[tuple[int, int]]:
    """Runs of tokens that each cost at most `room`, overlap by a third and leave no token out."""
    totals = np.concatenate(([0], np.cumsum(costs)))
    start = end = 0
    while end < len(costs):
        end = max(int(totals.searchsorted(totals[start] + room, "right")) - 1, end + 1)
        start = max(start, min(int(totals.searchsorted(totals[end] - room)), end - 1))
        yield start, end
        start = max(int(totals.searchsorted(totals[end] - room // 3)), start + 1)


def _with_no_answer(reading: Reading) -> Tensor:
    """[B, 1 + C, 2] start and end logits, after those of no answer."""
    return F.pad(torch.stack((reading.start, reading.end), -1).float(), (0, 0, 1, 0))


def span_loss(reading: Reading, targets: Tensor) -> Tensor:
    """[B] negative log likelihoods of targets [B, 2], which may be NO_ANSWER."""
    return F.cross_entropy(_with_no_answer(reading), targets + 1, reduction="none").sum(-1)


def answer_loss(reading: Reading, targets: Targets) -> Tensor:
    """[B] the loss of the span and, for a reader with those heads, of its items and its verdict."""
    loss = span_loss(reading, targets.spans)
    if reading.inside is None or reading.yes is None:
        return loss
    for logits, wanted in ((reading.inside, targets.inside), (reading.yes[:, None], targets.yes)):
        known = wanted >= 0
        each = F.binary_cross_entropy_with_logits(logits, wanted, known.float(), reduction="none")
        loss = loss + each.sum(1) / known.sum(1).clamp(min=1).sqrt()
    return loss


def presence(reading: Reading) -> Tensor:
    """[B] the log odds that an example has any answer."""
    return (reading.start.float().logsumexp(1) + reading.end.float().logsumexp(1)) / 2


def best_spans(
    reading: Reading, longest: int, count: int = 1, apart: bool = False
) -> list[list[Span]]:
    """Each example's best spans, the best first; if `apart`, none overlaps a better one."""
    longest = min(longest, reading.end.size(1))
    ends = F.pad(reading.end.float(), (0, longest - 1), value=MASKED)
    scores = (reading.start.float()[:, :, None] + ends.unfold(1, longest, 1)).flatten(1)
    places = torch.arange(scores.size(1), device=scores.device)
    firsts = places // longest
    lasts = firsts + places % longest
    total = _with_no_answer(reading).logsumexp(1).sum(-1, keepdim=True)
    rounds = []
    for _ in range(count if apart else 1):
        best, at = scores.topk(1 if apart else min(count, len(places)))
        rounds.append((best, firsts[at], lasts[at], (best - total).exp()))
        if apart:
            scores = scores.masked_fill((firsts <= lasts[at]) & (lasts >= firsts[at]), MASKED)
    columns = (torch.cat(column, 1).tolist() for column in zip(*rounds, strict=True))
    return [
        [span for span in map(Span, *row) if span.score > MASKED / 2]
        for row in zip(*columns, strict=True)
    ]
