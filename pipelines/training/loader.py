"""Training batches. An epoch depends on the seed and its number alone, so it can be resumed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nsqa.model.readers.reader import Batcher
from nsqa.model.readers.spans import Targets
from nsqa.pipelines.features.shards import examples
from nsqa.pipelines.training.crops import Crop, crop_sentences, crop_window, hide_links, targets_of
from nsqa.pipelines.training.selection import Group
from nsqa.pipelines.training.settings import Settings

GROUPS_IN_POOL = 32  # what is in memory, and shuffled together
AS_GIVEN = 0.5
QUESTION_NOISE = 8  # in tokens; it lets questions of different lengths share a batch


class Step(NamedTuple):
    """A batch, and what it should give."""

    batch: Any
    targets: Targets


class Pool(NamedTuple):
    """Rows that are shuffled together. One process reads them, and needs no others."""

    epoch: int
    number: int
    groups: list[Group]
    steps: range  # those of its steps that lie ahead


class Schedule:
    """One process's steps through all epochs."""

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

    def __iter__(self) -> Iterator[Step]:
        return (step for pool in self.pools() for step in self.steps_of(pool))

    def pools(self) -> Iterator[Pool]:
        """The pools that this process has ahead of it."""
        skip = self.skip
        for epoch, (groups, steps) in enumerate(zip(self.epochs, self.steps, strict=True)):
            random = np.random.default_rng((self.settings.seed, epoch, 0, 1))
            order: list[int] = random.permutation(len(groups)).tolist()
            ends = np.cumsum([len(groups[at].rows) for at in order])
            first, last = (ends[-1] * rank // self.world for rank in (self.rank, self.rank + 1))
            count = -(-len(groups) // (GROUPS_IN_POOL * self.world))
            for number, (a, b) in enumerate(pairwise(steps * n // count for n in range(count + 1))):
                if ahead := range(skip, b - a):
                    start, end = first + a * self.batch_size, min(first + b * self.batch_size, last)
                    own = _between(groups, order, ends, start, end)
                    yield Pool(epoch, number * self.world + self.rank, own, ahead)
                skip = max(skip - (b - a), 0)

    def steps_of(self, pool: Pool) -> Iterator[Step]:
        """A pool's steps."""
        for crops, counts in self.batches(pool):
            yield Step(self.batcher([crop.example for crop in crops]), targets_of(crops, counts))

    def batches(self, pool: Pool) -> Iterator[tuple[list[Crop], bool]]:
        """Its batches, and whether each counts. One that does not keeps this process in step."""
        random = np.random.default_rng((self.settings.seed, pool.epoch, pool.number))
        groups = [pool.groups[at] for at in random.permutation(len(pool.groups))]
        crops = [crop for group in groups for crop in self._crops(group, pool.epoch, random)]
        by_length = _by_length(crops, self.batcher, random)
        starts = random.permutation(range(0, len(crops), self.batch_size))
        for step in pool.steps:
            if step < len(starts):
                yield [crops[at] for at in by_length[starts[step] :][: self.batch_size]], True
            else:
                yield [next(self._crops(self.epochs[0][0], pool.epoch, random))], False

    def _crops(self, group: Group, epoch: int, random: np.random.Generator) -> Iterator[Crop]:
        settings, variants = self.settings, group.shards.about["variants"]
        variant = 1 + epoch % variants if settings.variants and variants else 0
        # Rewordings that no vectors chose stray far, and alone they teach too little.
        if variant and not group.shards.about["vectors"] and random.random() < AS_GIVEN:
            variant = 0
        read = examples(hide_links(group.read(variant), settings.link_dropout, random))
        for example, (luck, place) in zip(
            read, random.random((len(read), 2)).tolist(), strict=True
        ):
            is_decoy = luck < settings.decoys
            if settings.crop:
                yield crop_sentences(example, settings.crop, is_decoy, place)
            else:
                yield crop_window(example, list(self.batcher.windows(example)), is_decoy, place)


def _between(
    groups: Sequence[Group], order: list[int], ends: np.ndarray, start: int, end: int
) -> list[Group]:
    """The rows from `start` to `end`, of groups that in this order end at `ends`."""
    parts = {}
    for place in range(ends.searchsorted(start, "right"), ends.searchsorted(end) + 1):
        group = groups[order[place]]
        begins = ends[place] - len(group.rows)
        if len(rows := group.rows[max(start - begins, 0) : end - begins]):
            parts[order[place]] = group._replace(rows=rows)
    return [parts[at] for at in sorted(parts)]


def _by_length(crops: list[Crop], batcher: Batcher, random: np.random.Generator) -> np.ndarray:
    """An order in which neighbours need little padding, and that is random otherwise."""
    widths = [batcher.width(crop.example) for crop in crops]
    questions = [len(example.question_tokens) for example, *_ in crops]
    noise = random.uniform(0, QUESTION_NOISE, len(crops))
    return np.lexsort((noise + questions, widths))
