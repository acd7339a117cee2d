"""A batch in parts, a thread for each. BiDAF's kernels are too small to share among cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier
from typing import Any

import torch
from torch import Tensor

from nsqa.model.readers.batch import Reading

LEAST_TOKENS = 256  # in a part; with fewer, the threads mostly wait for Python

type Read = Callable[[slice], Reading]


def in_parts(read: Read, tokens: Tensor, parameters: Sequence[Tensor]) -> Reading:
    """What `read` gives for all rows of tokens [B, C], with the gradients for `parameters`."""
    count = min(torch.get_num_threads(), len(tokens), tokens.numel() // LEAST_TOKENS)
    if count < 2 or not tokens.is_cpu:
        return read(slice(0, len(tokens)))
    rows = [slice(len(tokens) * n // count, len(tokens) * (n + 1) // count) for n in range(count)]
    half, is_mixed = torch.get_autocast_dtype("cpu"), torch.is_autocast_enabled("cpu")
    has_gradients, is_inference = torch.is_grad_enabled(), torch.is_inference_mode_enabled()

    def read_part(own: slice) -> list[Tensor]:
        """Each thread has its own modes."""
        with (
            torch.inference_mode(is_inference),
            torch.set_grad_enabled(has_gradients),
            # Threads would share the cache of casts, and the last digits depend on who came first.
            torch.autocast("cpu", half, is_mixed, cache_enabled=False),
        ):
            return [tensor for tensor in read(own) if tensor is not None]

    parts = list(_threads(torch.get_num_threads()).map(read_part, rows))
    return Reading(*_Joined.apply(parts, rows, *parameters))


class _Joined(torch.autograd.Function):
    """The parts as one. Left to itself, autograd would go back through them one by one."""

    @staticmethod
    def forward(
        context: Any, parts: list[list[Tensor]], rows: list[slice], *parameters: Tensor
    ) -> Any:
        context.parts, context.rows, context.parameters = parts, rows, parameters
        context.set_materialize_grads(False)
        return tuple(map(torch.cat, zip(*parts, strict=True)))

    @staticmethod
    def backward(context: Any, *given: Tensor | None) -> Any:
        wanted = context.parameters

        def gradients(part: list[Tensor], own: slice) -> Sequence[Tensor]:
            used = [(a, b[own]) for a, b in zip(part, given, strict=True) if b is not None]
            outputs, slopes = zip(*used, strict=True)
            return [*torch.autograd.grad(outputs, wanted, slopes, materialize_grads=True)]

        each = _threads(torch.get_num_threads()).map(gradients, context.parts, context.rows)
        return None, None, *(sum(others, first) for first, *others in zip(*each, strict=True))


@cache
def _threads(cores: int) -> ThreadPoolExecutor:
    """Threads that each keep to one core."""
    pool, started = ThreadPoolExecutor(cores), Barrier(cores)

    def start(_: int) -> None:
        torch.get_num_threads()  # a thread's first call sets its number, and would undo the next
        torch.set_num_threads(1)
        started.wait()

    list(pool.map(start, range(cores)))
    torch.set_num_threads(cores)  # the last number set is also that of threads yet to start
    return pool
