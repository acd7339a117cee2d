"""Settings for a process that is all nsqa's own: a command, or one of its workers."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

# Matching and loading make millions of small tuples and no cycles, so collect seldom.
GC_THRESHOLD = 100_000


class _NoPandas:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


@contextmanager
def without_pandas() -> Iterator[None]:
    """Where it is installed, Arrow and DuckDB would import it, only to ask what a list is."""
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def run_as_process(command: Callable[[], object]) -> None:
    """Run a command that ends by `SystemExit`, as the whole of this process."""
    status = 1

    def leave() -> None:
        """After the other exit handlers. Taking torch apart would take a second more."""
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(status)

    atexit.register(leave)
    gc.set_threshold(GC_THRESHOLD)
    # By default torch's threads spin while they wait, which starves one that shares its core.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    os.environ.setdefault("KMP_BLOCKTIME", "0")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # NumPy's threads spin too
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a paper's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command()
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else bool(end.code)
        raise


@contextmanager
def worker_pool(
    workers: int, prepare: Callable[..., None] | None = None, *arguments: object
) -> Iterator["ProcessPoolExecutor"]:
    """Processes that leave Ctrl-C to this one, and end with it."""
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, None, _start_worker, (prepare, arguments))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(prepare: Callable[..., None] | None, arguments: tuple[object, ...]) -> None:
    from multiprocessing import parent_process

    def exit_with_parent() -> None:
        """An orphan would wait for ever."""
        if parent := parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(GC_THRESHOLD)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    if prepare:
        prepare(*arguments)
