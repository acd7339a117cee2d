"""Notices and progress bars on standard error, and text that cannot drive a terminal."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The text without escape codes, which a paper or a file's name may hold."""
    return _CONTROL.sub(" ", text)


def is_first_process() -> bool:
    """Whether this process speaks for all that `torchrun` started."""
    return os.environ.get("RANK", "0") == "0"


def notice(message: str) -> None:
    """Tell the user something that is not the command's result."""
    if is_first_process():
        print(printable(message), file=sys.stderr, flush=True)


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
        task = bar.add_task(escape(printable(title)), total=total)
        yield lambda amount: bar.advance(task, amount)


def counted(counts: Mapping[str, int]) -> str:
    """Reasons with their counts, on one line."""
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
