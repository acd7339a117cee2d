"""Shards as a torch dataset, for other people's models."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

import numpy as np
import torch
from torch import Tensor, distributed
from torch.utils.data import IterableDataset, get_worker_info

from nsqa.kg.relations import RELATIONS
from nsqa.model.readers.example import Example, GoldAnswer
from nsqa.pipelines.features.shards import Shards, examples


class Item(TypedDict):
    """A row of a shard. One that `is_repeat` only keeps its rank level with the others."""

    id: str
    context: str
    question: str
    context_tokens: list[str]
    question_tokens: list[str]
    answers: list[GoldAnswer]
    links: Tensor  # sparse [relations, context tokens, question tokens]
    is_repeat: bool


class ShardDataset(IterableDataset[Item]):
    """A split's rows in order. Distributed ranks take equal shares, which their workers divide."""

    def __init__(self, folder: Path | str, variant: int = 0) -> None:
        self.shards, self.variant = Shards(Path(folder)), variant
        is_shared = distributed.is_initialized()
        self.rank = distributed.get_rank() if is_shared else 0
        self.world = distributed.get_world_size() if is_shared else 1

    def __iter__(self) -> Iterator[Item]:
        worker = get_worker_info()
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        total = self.shards.about["questions"]
        # A rank that ran out early would leave the others waiting for its gradients.
        share = -(-total // self.world)
        start, end = (self.rank * share + share * n // workers for n in (number, number + 1))
        yield from (_item(row, False) for row in self._rows(start, end))
        for repeat in range(max(start, total), end):
            yield from (_item(row, True) for row in self._rows(repeat % total, repeat % total + 1))

    def _rows(self, start: int, end: int) -> Iterator[Example]:
        for place in self.shards.groups():
            size = self.shards.size(*place)
            if start < size and end > 0:
                yield from examples(self.shards.read(*place, self.variant))[max(start, 0) : end]
            start, end = start - size, end - size


def _item(row: Example, is_repeat: bool) -> Item:
    links = row.links
    where = torch.tensor(np.stack((links.relation, links.context, links.question)))
    shape = (len(RELATIONS), len(row.context_tokens), len(row.question_tokens))
    return Item(
        id=row.id,
        context=row.context,
        question=row.question,
        context_tokens=row.context_tokens.tolist(),
        question_tokens=row.question_tokens.tolist(),
        answers=row.answers,
        links=torch.sparse_coo_tensor(
            where, torch.tensor(links.weight), shape, check_invariants=True
        ),
        is_repeat=is_repeat,
    )
