"""Training batches. An epoch depends on the seed and its number alone, so it can be resumed."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from torch.utils.data import IterableDataset, get_worker_info

from nsqa.errors import NsqaError
from nsqa.model.readers.reader import Batcher
from nsqa.model.readers.spans import Targets
from nsqa.pipelines.features.shards import examples
from nsqa.pipelines.training.crops import Crop, crop_sentences, crop_window, hide_links, targets_of
from nsqa.pipelines.training.selection import Group
from nsqa.pipelines.training.settings import Settings

GROUPS_IN_POOL = 32  # what is in memory, and shuffled together
QUESTION_NOISE = 8  # in tokens; it lets questions of different lengths share a batch


class Step(NamedTuple):
    """A batch, and what it should give."""

    batch: Any
    targets: Targets
    size: int  # 0 for a batch that only keeps this process in step with the others


class Schedule(IterableDataset[Step | NsqaError]):
    """One process's steps through all epochs, so that loader workers start only once."""

    def __init__(
        self,
        groups: Sequence[Group],
        batcher: Batcher,
        settings: Settings,
        rank: int = 0,
        world: int = 1,
    ) -> None:
        self.batcher, self.settings, self.rank, self.world = batcher, settings.data, rank, world
        self.batch_size, epochs = settings.optimiser.batch_size, settings.optimiser.epochs
        own = [g for g in groups if g.shards.about["dataset"] == self.settings.dataset[0]]
        self.epochs = [
            groups if n < epochs - self.settings.own_epochs else own for n in range(epochs)
        ]
        sizes = (sum(len(group.rows) for group in epoch) for epoch in self.epochs)
        self.steps = [-(-size // (self.batch_size * world)) for size in sizes]  # in each epoch
        self.skip = 0  # steps that a resumed run has behind it

    def __iter__(self) -> Iterator[Step | NsqaError]:
        worker = get_worker_info()
        first, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        try:
            for crops, size in islice(self.share(), first, None, workers):
                batch = self.batcher([crop.example for crop in crops])
                yield Step(batch, targets_of(crops), size)
        except NsqaError as error:
            yield error  # raised in a loader worker, its message would gain a traceback

    def share(self) -> Iterator[tuple[list[Crop], int]]:
        """The batches that this process has ahead of it, with their sizes."""
        skip = self.skip
        for number, steps in enumerate(self.steps):
            if skip < steps:
                start = skip * self.world + self.rank
                yield from islice(self._batches(number), start, steps * self.world, self.world)
            skip = max(skip - steps, 0)

    def _batches(self, epoch: int) -> Iterator[tuple[list[Crop], int]]:
        size, groups = self.batch_size, self.epochs[epoch]
        random = np.random.default_rng((self.settings.seed, epoch))
        order = random.permutation(len(groups))
        pools = np.array_split(order, -(-len(order) // GROUPS_IN_POOL))
        crops: list[Crop] = []
        for number, pool in enumerate(pools, 1):
            for at in pool.tolist():
                crops += self._crops(groups[at], epoch, random)
            # What does not fill a batch waits for the next pool.
            whole = len(crops) - (len(crops) % size if number < len(pools) else 0)
            by_length = _by_length(crops[:whole], self.batcher, random)
            for start in random.permutation(range(0, whole, size)):
                batch = [crops[at] for at in by_length[start : start + size]]
                yield batch, len(batch)
            crops = crops[whole:]
        while True:
            yield batch[:1], 0

    def _crops(self, group: Group, epoch: int, random: np.random.Generator) -> Iterator[Crop]:
        settings, variants = self.settings, group.shards.about["variants"]
        variant = 1 + epoch % variants if settings.variants and variants else 0
        read = examples(hide_links(group.read(variant), settings.link_dropout, random))
        for example, (luck, place) in zip(
            read, random.random((len(read), 2)).tolist(), strict=True
        ):
            is_decoy = luck < settings.decoys
            if settings.crop:
                yield crop_sentences(example, settings.crop, is_decoy, place)
            else:
                yield crop_window(example, list(self.batcher.windows(example)), is_decoy, place)


def _by_length(crops: list[Crop], batcher: Batcher, random: np.random.Generator) -> list[int]:
    """An order in which neighbours need little padding, and that is random otherwise."""
    widths = [batcher.width(crop.example) for crop in crops]
    questions = [len(example.question_tokens) for example, *_ in crops]
    noise = random.uniform(0, QUESTION_NOISE, len(crops))
    return list(np.lexsort((noise + questions, widths)).tolist())
