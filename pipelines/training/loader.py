"""Training batches. An epoch depends on the seed and its number alone, so it can be resumed."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch.utils.data import IterableDataset, get_worker_info

from nsqa.errors import NsqaError
from nsqa.kg.relations import CODES
from nsqa.model.readers.spans import NO_ANSWER
from nsqa.pipelines.features.schema import LINKS
from nsqa.pipelines.features.shards import FULL_STOP, Example, examples
from nsqa.pipelines.reading.reader import Batcher, rounded
from nsqa.pipelines.training.selection import Group
from nsqa.pipelines.training.settings import Settings

GROUPS_IN_POOL = 32  # what is in memory, and shuffled together
QUESTION_NOISE = 8  # in tokens; it lets questions of different lengths share a batch
SENTENCE_SLACK = 40  # how far a crop may grow at each end to take whole sentences


class Lesson(NamedTuple):
    example: Example
    target: tuple[int, int]


class Step(NamedTuple):
    batch: Any
    targets: torch.Tensor  # [B, 2]
    size: int  # 0 for a batch that only keeps this process in step with the others


class Epoch(IterableDataset[Step | NsqaError]):
    def __init__(
        self,
        groups: Sequence[Group],
        batcher: Batcher,
        settings: Settings,
        number: int,
        rank: int = 0,
        world: int = 1,
    ) -> None:
        if number >= settings.epochs - settings.own_epochs:
            groups = [g for g in groups if g.shards.about["dataset"] == settings.dataset[0]]
        self.groups, self.batcher, self.settings, self.number = groups, batcher, settings, number
        self.rank, self.world = rank, world
        self.skip = 0  # steps that a resumed run has behind it
        batches = -(-sum(len(group.rows) for group in groups) // settings.batch_size)
        self.steps = -(-batches // world)

    def __iter__(self) -> Iterator[Step | NsqaError]:
        try:
            for lessons, size in self.share():
                batch = self.batcher([lesson.example for lesson in lessons])
                yield Step(batch, torch.tensor([lesson.target for lesson in lessons]), size)
        except NsqaError as error:
            yield error  # raised in a loader worker, its message would gain a traceback

    def share(self) -> Iterator[tuple[list[Lesson], int]]:
        """The batches of this process and loader worker, with their sizes."""
        worker = get_worker_info()
        first, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        start = (self.skip + first) * self.world + self.rank
        return islice(self._batches(), start, self.steps * self.world, self.world * workers)

    def _batches(self) -> Iterator[tuple[list[Lesson], int]]:
        size = self.settings.batch_size
        random = np.random.default_rng((self.settings.seed, self.number))
        order = random.permutation(len(self.groups))
        pools = np.array_split(order, -(-len(order) // GROUPS_IN_POOL))
        lessons: list[Lesson] = []
        for number, pool in enumerate(pools, 1):
            for at in pool:
                lessons += self._lessons(self.groups[at], random)
            # What does not fill a batch waits for the next pool.
            whole = len(lessons) - (len(lessons) % size if number < len(pools) else 0)
            by_length = _by_length(lessons[:whole], random)
            for start in random.permutation(range(0, whole, size)):
                batch = [lessons[at] for at in by_length[start : start + size]]
                yield batch, len(batch)
            lessons = lessons[whole:]
        while True:
            yield batch[:1], 0

    def _lessons(self, group: Group, random: np.random.Generator) -> Iterator[Lesson]:
        settings, variants = self.settings, group.shards.about["variants"]
        variant = 1 + self.number % variants if settings.variants and variants else 0
        table = group.read(variant)
        read = examples(_hide_links(table, settings.link_dropout, random))
        for example, draws in zip(read, random.random((len(read), 2)).tolist(), strict=True):
            yield _crop(example, settings.crop, draws[0] < settings.decoys, draws[1])


def _hide_links(table: pa.Table, share: float, random: np.random.Generator) -> pa.Table:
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


def _by_length(lessons: list[Lesson], random: np.random.Generator) -> list[int]:
    """An order in which neighbours need little padding, and that is random otherwise."""
    contexts = np.array([rounded(len(example.context_tokens)) for example, _ in lessons])
    questions = [len(example.question_tokens) for example, _ in lessons]
    noise = random.uniform(0, QUESTION_NOISE, len(lessons))
    return np.lexsort((noise + questions, contexts)).tolist()


def _crop(example: Example, size: int, is_decoy: bool, place: float) -> Lesson:
    """About `size` tokens in whole sentences: around the answer, or for a decoy beside it."""
    length = len(example.context_tokens)
    spans = ((a["first_token"], a["last_token"]) for a in example.answers if a["start"] >= 0)
    first, last = next(spans, (NO_ANSWER, NO_ANSWER))
    if length <= size:
        return Lesson(example, (first, last))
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
    target = (first - start, last - start) if start <= first <= last < end else (NO_ANSWER,) * 2
    return Lesson(example.window(start, end), target)
