"""What a training step sees of an example: part of its context, and some of its links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from nsqa.kg.relations import CODES
from nsqa.model.readers.batch import padded_sizes
from nsqa.model.readers.example import FULL_STOP, Example
from nsqa.model.readers.spans import NO_ANSWER, Targets
from nsqa.pipelines.features.schema import LINKS

SENTENCE_SLACK = 40  # how far a crop may grow at each end to take whole sentences


class Crop(NamedTuple):
    """Part of an example, and the first and last token of the answer within that part."""

    example: Example
    target: tuple[int, int]
    start: int = 0  # of the part, in the whole context's tokens


def crop_sentences(example: Example, size: int, is_decoy: bool, place: float) -> Crop:
    """About `size` tokens in whole sentences: around the answer, or for a decoy anywhere."""
    length, (first, last) = len(example.context_tokens), example.answer_tokens
    if length <= size:
        return Crop(example, (first, last))
    if first == NO_ANSWER or is_decoy:
        start = int(place * (length - size + 1))
    else:
        lowest = min(max(last + 1 - size, 0), first)
        start = lowest + int(place * (min(first, length - size) - lowest + 1))
    end = start + size if is_decoy else max(start + size, last + 1)

    before = example.context_tokens[max(start - SENTENCE_SLACK, 0) : start][::-1].tolist()
    after = example.context_tokens[end - 1 : end + SENTENCE_SLACK].tolist()
    start -= [*before, FULL_STOP].index(FULL_STOP)
    end += [*after[:-1], FULL_STOP].index(FULL_STOP)
    return _cut(example, start, end, first, last)


def crop_window(
    example: Example, windows: Sequence[tuple[int, int]], is_decoy: bool, place: float
) -> Crop:
    """One of the windows that the reader answers from: one with the answer, or for a decoy any."""
    first, last = example.answer_tokens
    fitting = [(a, b) for a, b in windows if a <= first and last < b and not is_decoy] or windows
    return _cut(example, *fitting[int(place * len(fitting))], first, last)


def _cut(example: Example, start: int, end: int, first: int, last: int) -> Crop:
    target = (first - start, last - start) if start <= first <= last < end else (NO_ANSWER,) * 2
    return Crop(example.window(start, end), target, start)


def targets_of(crops: Sequence[Crop], counts: bool = True) -> Targets:
    """What a reader should give for a batch of crops."""
    inside = np.full((len(crops), padded_sizes([crop.example for crop in crops])[0]), -1, "f")
    yes = np.full((len(crops), 1), -1, "f")
    for row, (example, (first, last), start) in enumerate(crops):
        if first != NO_ANSWER and example.kind in ("yes", "no"):
            yes[row] = example.kind == "yes"
        elif first != NO_ANSWER:
            inside[row, first : last + 1] = example.kind == "span"
            for item in example.answers if example.kind == "list" else ():
                inside[row, item["first_token"] - start : item["last_token"] - start + 1] = 1
    spans = torch.tensor([crop.target for crop in crops])
    counted = torch.full([len(crops)], float(counts))
    return Targets(spans, torch.from_numpy(inside), torch.from_numpy(yes), counted)


def hide_links(table: pa.Table, share: float, random: np.random.Generator) -> pa.Table:
    """A question word loses all its graph links at once, as if the graph lacked it."""
    if not share:
        return table
    links = {name: table[name].combine_chunks() for name in LINKS}
    values = {name: column.flatten().to_numpy() for name, column in links.items()}
    rows, words = pc.list_parent_indices(links["link_question"]).to_numpy(), values["link_question"]
    shown = random.random((len(table), words.max(initial=0) + 1)) >= share
    kept = shown[rows, words] | (values["link_relation"] == CODES["same"])
    bounds = rows[kept].searchsorted(np.arange(len(table) + 1)).astype(np.int32)
    for name, column in values.items():
        table = table.drop_columns(name).append_column(
            name, pa.ListArray.from_arrays(bounds, column[kept])
        )
    return table
