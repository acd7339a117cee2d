"""One question after another, from a terminal or a pipe, with the reader loaded once."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.collection import Collection
from nsqa.pipelines.asking.records import Answer
from nsqa.pipelines.terminal import notice

PROMPT = "? "


def session(
    papers: Collection, answer: Callable[[Collection, str], list[Answer]]
) -> Iterator[list[Answer]]:
    """Each line's answers, from the files as they are by then."""
    is_typed, asked, refused = sys.stdin.isatty(), 0, 0
    if is_typed:
        count = len(papers.library.originals)
        notice(f"{count:,} paper{'s' * (count != 1)}. Type a question; Ctrl-D ends.")
    lines = (
        _typed() if is_typed else (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer)
    )
    for question in filter(None, map(str.strip, lines)):
        asked += 1
        try:
            papers = papers.updated()
            yield answer(papers, question)
        except NsqaError as error:
            notice(f"Not asked: {error}")
            refused += 1
            if not is_typed:
                yield []  # a program counts on one result for each question
    if not is_typed and not asked:
        raise NsqaError('No question came. Pipe some in, or: nsqa ask "What was measured?" papers/')
    if not is_typed and refused:
        raise NsqaError(f"{refused} of {asked} questions could not be asked.")


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  # gives `input` its editing and history
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if not (is_shown := sys.stdout.isatty()):  # the prompt is no part of the results
                print(PROMPT, end="", file=sys.stderr, flush=True)
            yield input(PROMPT * is_shown).encode(errors="replace").decode()
    notice("")
