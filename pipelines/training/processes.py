"""This process's place among those that `torchrun` started, or alone."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import distributed

from nsqa.errors import NsqaError
from nsqa.model.devices import best_device

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


class Processes(NamedTuple):
    """This process's number, how many there are, and its device."""

    rank: int
    world: int
    device: torch.device

    @property
    def is_first(self) -> bool:
        """Whether this one writes the run's files."""
        return self.rank == 0

    @property
    def generator(self) -> torch.Generator:
        """The source of its device's random numbers."""
        if self.device.type == "cuda":
            return torch.cuda.default_generators[self.device.index]
        return torch.default_generator

    def gathered[Value](self, values: list[Value]) -> list[Value]:
        """All processes' lists, joined. Each waits here for the others."""
        if self.world == 1:
            return values
        lists: list[Any] = [None] * self.world
        distributed.all_gather_object(lists, values)
        return [value for listed in lists for value in listed]


def _keep_freed_memory() -> None:
    """glibc gives each large tensor back, and faulting it in again takes a quarter of a step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


@contextmanager
def joined(device: str = "auto") -> Iterator[Processes]:
    """Take this process's device, and join the others if there are any."""
    _keep_freed_memory()
    if (place := best_device(device)).type == "cuda":
        place = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        if place.index >= (count := torch.cuda.device_count()):
            raise NsqaError(f"There are more processes than GPUs. Use --nproc-per-node {count}.")
        torch.cuda.set_device(place)
        torch.set_num_threads(1)  # the host only copies batches, and more threads make that slower
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Processes(0, 1, place)
        return
    has_nccl = place.type == "cuda" and distributed.is_nccl_available()  # Windows has none
    distributed.init_process_group("nccl" if has_nccl else "gloo")
    yield Processes(distributed.get_rank(), distributed.get_world_size(), place)
    # Not after an error: it would wait for ranks that are waiting for this one's gradients.
    distributed.destroy_process_group()
