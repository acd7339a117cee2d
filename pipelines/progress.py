"""Notices and progress bars, on standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def notice(message: str) -> None:
    if is_first_process():
        print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and nothing in a log. Yields a function that moves it on."""
    if not (sys.stderr.isatty() and is_first_process()):
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=total)
        yield lambda amount: bar.advance(task, amount)


def counted(counts: dict[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
