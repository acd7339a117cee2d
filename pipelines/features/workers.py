"""Running `ShardMaker.make` here, in local processes, or on a Ray cluster."""

import logging
import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from itertools import cycle
from typing import TYPE_CHECKING, Any

from nsqa.errors import NsqaError
from nsqa.pipelines.features.schema import Job, Shard, ShardInputs
from nsqa.pipelines.startup import without_pandas, worker_pool

if TYPE_CHECKING:
    from nsqa.pipelines.features.rows import ShardMaker

# For `--ray local`. Ray would take the machine's network address and, even with usage statistics
# off, ask cloud metadata servers where it is. A proxy without a host stops those requests.
_OFF_THE_NETWORK = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "http_proxy": "http://",
    "no_proxy": "",
    "NO_PROXY": "",
}
_maker: "ShardMaker"


def _new_maker(inputs: ShardInputs) -> "ShardMaker":
    # Only now, so that a process which just hands out the work never imports the matcher.
    from nsqa.pipelines.features.rows import ShardMaker

    return ShardMaker(inputs)


def prepare_workers() -> None:
    """Let the process that workers are forked from load what they need, while this one goes on."""
    if multiprocessing.get_context().get_start_method() == "forkserver":
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["nsqa.pipelines.features.preload"])
        forkserver.ensure_running()


def make_locally(inputs: ShardInputs, jobs: Iterable[Job], workers: int) -> Iterator[Shard]:
    """Each job's shard, in order, from a `ShardMaker` in each worker."""
    if workers <= 1:
        yield from map(_new_maker(inputs).make, jobs)
        return
    try:
        with worker_pool(workers, _start_worker, inputs) as pool:
            yield from _in_order(lambda job: pool.submit(_make, job), jobs, 2 * workers)
    except BrokenProcessPool:
        raise NsqaError(
            "A worker was killed, perhaps for want of memory. Run the command again with fewer "
            "--workers; it goes on from the finished shards."
        ) from None


def _start_worker(inputs: ShardInputs) -> None:
    global _maker
    _maker = _new_maker(inputs)


@without_pandas()
def _make(job: Job) -> Shard:
    return _maker.make(job)


def make_on_ray(
    inputs: ShardInputs, jobs: Iterable[Job], workers: int, address: str
) -> Iterator[Shard]:
    """As `make_locally`, with at most one actor for each of the cluster's CPUs."""
    from unittest.mock import patch

    from nsqa.pipelines.features.rows import ShardMaker

    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        with patch.dict(os.environ, _OFF_THE_NETWORK if address == "local" else {}):
            import ray

            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except ImportError:
        raise NsqaError(
            "--ray needs Ray, which has no build for Python 3.15 yet. On Python 3.14, install "
            "nsqa with its extra, `nsqa[ray]`; or leave out --ray to use this machine's cores."
        ) from None
    except (ConnectionError, ValueError) as error:
        raise NsqaError(f"No Ray cluster answers at {address}: {error}") from None
    try:
        workers = max(min(workers, int(ray.cluster_resources().get("CPU", 1))), 1)
        actor: Any = ray.remote(ShardMaker)
        shared = ray.put(inputs)
        options = actor.options(max_restarts=2, max_task_retries=2)
        actors = cycle([options.remote(shared) for _ in range(workers)])
        yield from _in_order(lambda t: next(actors).make.remote(t).future(), jobs, 2 * workers)
    except ray.exceptions.RayError as error:
        raise NsqaError(f"Ray failed; is nsqa installed on every node? {error}") from None
    finally:
        ray.shutdown()


def _in_order(
    submit: Callable[[Job], Future[Shard]], jobs: Iterable[Job], ahead: int
) -> Iterator[Shard]:
    """Only a few jobs are under way at a time, so memory does not grow with the input."""
    pending: deque[Future[Shard]] = deque()
    for job in jobs:
        pending.append(submit(job))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
