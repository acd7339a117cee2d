"""Shards as a torch dataset, for other people's models."""

from collections.abc import Iterator, Sequence
from itertools import batched, chain
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import torch
from torch import Tensor, distributed
from torch.utils.data import IterableDataset, get_worker_info
from torch.utils.data._utils.collate import default_collate_fn_map

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS
from nsqa.model.readers.example import Example, GoldAnswer
from nsqa.pipelines.features.schema import LINKS
from nsqa.pipelines.features.shards import Shards, examples

GROUPS_SHUFFLED = 16  # row groups that are in memory, and shuffled together

type Part = tuple[tuple[int, int], slice]  # a row group, and some of its rows


class ShardRow(dict[str, Any]):
    """A shard's columns for one row, with `links` as a sparse tensor and `is_repeat`."""


class ShardBatch(TypedDict):
    """B rows, with C context and Q question tokens."""

    id: list[str]
    context_tokens: list[list[str]]
    question_tokens: list[list[str]]
    answers: list[list[GoldAnswer]]
    is_repeat: list[bool]
    context_mask: Tensor  # [B, C]
    question_mask: Tensor  # [B, Q]
    links: Tensor  # [relations, B, C, Q], as `RuleLayer` takes them


class ShardDataset(IterableDataset[ShardRow]):
    """A split's rows. Distributed ranks take equal shares, which their workers divide."""

    relations = RELATIONS

    def __init__(self, folder: Path | str, variant: int = 0, shuffle: bool = False) -> None:
        self.shards, self.variant, self.shuffle = Shards(Path(folder)), variant, shuffle
        if not 0 <= variant <= (made := self.shards.about["variants"]):
            raise NsqaError(f"{folder} has {made} variants, so no variant {variant}.")
        is_shared = distributed.is_initialized()
        self.rank = distributed.get_rank() if is_shared else 0
        self.world = distributed.get_world_size() if is_shared else 1

    def __len__(self) -> int:
        # Rounded up: a rank that ran out early would leave the others waiting for its gradients.
        return -(-self.shards.about["questions"] // self.world)

    def __iter__(self) -> Iterator[ShardRow]:
        worker = get_worker_info()
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        total, share = self.shards.about["questions"], len(self)
        start, end = (self.rank * share + share * n // workers for n in (number, number + 1))
        for pool in batched(
            self._mixed(self._parts(start, end)), GROUPS_SHUFFLED if self.shuffle else 1
        ):
            yield from (_item(row, False) for row in self._mixed(self._rows(pool)))
        for repeat in range(max(start, total), end):
            (row,) = self._rows(self._parts(repeat % total, repeat % total + 1))
            yield _item(row, True)

    def _mixed[Value](self, values: list[Value]) -> list[Value]:
        """By torch's generator, so each epoch has a new order and `manual_seed` repeats it."""
        return (
            [values[at] for at in torch.randperm(len(values)).tolist()] if self.shuffle else values
        )

    def _parts(self, start: int, end: int) -> list[Part]:
        parts = []
        for place in self.shards.groups():
            if start < (size := self.shards.size(*place)) and end > 0:
                parts.append((place, slice(max(start, 0), end)))
            start, end = start - size, end - size
        return parts

    def _rows(self, parts: Sequence[Part]) -> list[Example]:
        read = (examples(self.shards.read(*place, self.variant))[rows] for place, rows in parts)
        return list(chain.from_iterable(read))


def _item(row: Example, is_repeat: bool) -> ShardRow:
    where = torch.from_numpy(np.stack((row.links.relation, row.links.context, row.links.question)))
    shape = (len(RELATIONS), len(row.context_tokens), len(row.question_tokens))
    return ShardRow(
        row._asdict() | dict(zip(LINKS, row.links, strict=True)),
        context_tokens=row.context_tokens.tolist(),
        question_tokens=row.question_tokens.tolist(),
        links=torch.sparse_coo_tensor(
            where, torch.tensor(row.links.weight), shape, check_invariants=True
        ),
        is_repeat=is_repeat,
    )


def collate(items: Sequence[ShardRow], **_: object) -> ShardBatch:
    """Rows as a batch. A `DataLoader` of a `ShardDataset` does this by itself."""
    sizes = torch.tensor([item["links"].shape[1:] for item in items])
    context, question = (torch.arange(int(size.max())) < size[:, None] for size in sizes.T)
    links = np.zeros((len(RELATIONS), len(items), context.size(1), question.size(1)), "f")
    for row, item in enumerate(items):
        rows, columns, relations, weights = (np.asarray(item[name]) for name in LINKS)
        links[relations, row, rows, columns] = weights
    return ShardBatch(
        id=[item["id"] for item in items],
        context_tokens=[item["context_tokens"] for item in items],
        question_tokens=[item["question_tokens"] for item in items],
        answers=[item["answers"] for item in items],
        is_repeat=[item["is_repeat"] for item in items],
        context_mask=context,
        question_mask=question,
        links=torch.from_numpy(links),
    )


default_collate_fn_map[ShardRow] = collate  # torch's documented way to batch a type of one's own
