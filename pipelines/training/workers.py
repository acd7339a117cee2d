"""Steps made ahead by other processes. Their order is the same with any number of those."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from nsqa.errors import NsqaError
from nsqa.pipelines.training.loader import Schedule, Step

MOST_WORKERS = 8
ALIGNMENT = 16  # bytes


class _Place:
    """Where a tensor lies in a parcel's bytes."""

    def __init__(self, start: int, like: Tensor) -> None:
        self.span, self.shape, self.type = slice(start, start + like.nbytes), like.shape, like.dtype

    def within(self, content: Tensor) -> Tensor:
        return content[self.span].view(self.type).view(self.shape)


class _Parcel(NamedTuple):
    """A pool's steps in one tensor, since each that a worker sends takes a file descriptor."""

    content: Tensor
    steps: list[Any]  # with a `_Place` for each tensor


def _parcel(steps: list[Step]) -> _Parcel:
    placed, size = [], 0

    def place(tensor: Tensor) -> _Place:
        nonlocal size
        placed.append((_Place(size, tensor), tensor))
        size += -(-tensor.nbytes // ALIGNMENT) * ALIGNMENT
        return placed[-1][0]

    outline = tree_map_only(Tensor, place, steps)
    content = torch.empty(0, dtype=torch.uint8).set_(torch.UntypedStorage._new_shared(size))
    for where, tensor in placed:
        where.within(content).copy_(tensor)
    return _Parcel(content, outline)


class _Parcels(IterableDataset[_Parcel | NsqaError]):
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule

    def __iter__(self) -> Iterator[_Parcel | NsqaError]:
        worker = get_worker_info()
        assert worker
        try:
            for pool in islice(self.schedule.pools(), worker.id, None, worker.num_workers):
                yield _parcel(list(self.schedule.steps_of(pool)))
        except NsqaError as error:
            yield error  # raised here, its message would gain a traceback


def default_workers(device: torch.device) -> int:
    """None beside a CPU's own training; for a GPU, its share of the cores less the trainer's."""
    if device.type != "cuda":
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(min((cores or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1, MOST_WORKERS), 1)


def loaded(schedule: Schedule, workers: int) -> Iterator[Step]:
    """The schedule's steps. Any workers begin at once."""
    if not workers:
        return iter(schedule)
    loader = DataLoader(
        _Parcels(schedule), None, num_workers=workers, collate_fn=_unchanged, prefetch_factor=1
    )
    return (step for parcel in iter(loader) for step in _unpacked(parcel))


def _unchanged(parcel: Any) -> Any:
    return parcel


def _unpacked(parcel: _Parcel | NsqaError) -> Iterator[Step]:
    if isinstance(parcel, NsqaError):
        raise parcel
    for step in parcel.steps:
        yield tree_map_only(_Place, lambda place: place.within(parcel.content), step)
