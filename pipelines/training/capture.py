"""Steps as CUDA graphs. BiDAF's many small kernels take less time to run than to launch."""

import gc
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map

from nsqa.model.readers.batch import on_device
from nsqa.pipelines.training.loader import Step

PLAIN_STEPS = 2  # in which the optimiser and the libraries make what they keep


class _Graph(NamedTuple):
    launches: torch.cuda.CUDAGraph
    inputs: Step  # which it reads, whatever they hold then


class Captured:
    """Replays `update`, which must give the same for a step that is padded with zeros."""

    def __init__(self, update: Callable[[Step], None], device: torch.device) -> None:
        self._update, self._device = update, device
        self._stream, self._memory = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self._graphs: dict[int, _Graph] = {}
        self._calls = 0

    def __call__(self, step: Step) -> None:
        """Update by one step."""
        self._calls += 1
        step = on_device(step, self._device)
        if self._calls <= PLAIN_STEPS:
            self._aside(lambda: self._update(step))
            return
        # A graph for each length of context, since an LSTM's time grows with that alone.
        length = step.targets.inside.size(1)
        graph = self._graphs.get(length)
        if not graph or not _fits(step, graph.inputs):
            inputs = tree_map(_enlarged, step, graph.inputs if graph else step)
            graph = self._graphs[length] = self._capture(inputs)
        rooms = tree_leaves(graph.inputs)
        torch._foreach_zero_(rooms)
        for room, given in zip(rooms, tree_leaves(step), strict=True):
            room[tuple(map(slice, given.shape))] = given
        graph.launches.replay()

    def _capture(self, inputs: Step) -> _Graph:
        launches = torch.cuda.CUDAGraph()

        # `torch.cuda.graph` would wait for the device and empty the allocator's cache each time.
        def record() -> None:
            launches.capture_begin(self._memory, capture_error_mode="thread_local")
            self._update(inputs)
            launches.capture_end()

        gc.disable()  # freeing an earlier run's graph would spoil this one
        try:
            self._aside(record)
        finally:
            gc.enable()
        return _Graph(launches, inputs)

    def _aside(self, work: Callable[[], None]) -> None:
        """The default stream cannot be captured."""
        self._stream.wait_stream(usual := torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            work()
        usual.wait_stream(self._stream)


def _fits(step: Step, inputs: Step) -> bool:
    pairs = zip(tree_leaves(step), tree_leaves(inputs), strict=True)
    return all(
        a <= b for given, room in pairs for a, b in zip(given.shape, room.shape, strict=True)
    )


def _enlarged(given: Tensor, room: Tensor) -> Tensor:
    """Room for both. A size that has grown once may grow again, so it goes to a power of two."""
    sizes = zip(given.shape, room.shape, strict=True)
    return given.new_zeros([b if a <= b else 1 << (a - 1).bit_length() for a, b in sizes])
