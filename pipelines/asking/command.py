"""`nsqa ask`: a question, many, or a survey. Bad arguments are refused before a reader loads."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.records import Answer
from nsqa.pipelines.asking.survey_files import read_question_list, table_file, wide_rows, write_csv
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.workspace.paths import Workspace

if TYPE_CHECKING:
    from nsqa.pipelines.asking.collection import Collection
    from nsqa.pipelines.asking.papers import Papers

NEAR_SHOWN = 240  # characters


def ask(
    workspace: Workspace,
    words: Sequence[str],
    as_json: bool,
    questions: Path | None = None,
    output: Path | None = None,
    wide: bool = False,
    heatmap: Path | None = None,
    run: str | None = None,
    reader: str | None = None,
    device: str = "auto",
    workers: int | None = None,
    **options: Any,
) -> Iterator[list[Any]]:
    """The results to print. `words` are any question, and then the papers."""
    options = {name: value for name, value in options.items() if value is not None}
    has_question = not questions and bool(words) and not _is_path(words[0])
    _check_paths(paths := words[has_question:], takes_input=has_question or bool(questions))
    if questions and heatmap:
        raise NsqaError("--heatmap is for one question, not --questions.")
    if wide and (not questions or "explain" in options):
        raise NsqaError("--wide is for the table of --questions, and has no room for --explain.")
    if output:
        _check_output(output, questions, paths)
    listed = read_question_list(questions) if questions else []

    from nsqa.pipelines.asking.papers import Papers
    from nsqa.pipelines.asking.session import session

    workers = workers or os.process_cpu_count() or 1
    papers = Papers(*paths, home=workspace, run=run, reader=reader, device=device, workers=workers)
    if questions:
        yield from _survey(papers, listed, output, wide, as_json, options)
    elif has_question:
        yield _answer(papers, words[0], heatmap, options)
    else:
        yield from session(papers, lambda today, line: _answer(today, line, heatmap, options))


def _is_path(word: str) -> bool:
    return word == "-" or (bool(word) and Path(word).exists())


def _check_paths(paths: Sequence[str], takes_input: bool) -> None:
    if not paths:
        raise NsqaError('Name papers that exist: nsqa ask "What was measured?" paper.pdf')
    for path in paths:
        if not _is_path(path):
            raise NsqaError(
                f"There is no file or folder {path!r}. Is the question first, and in quotes?"
            )
    if "-" in paths and not takes_input:
        raise NsqaError("Input cannot be both the paper and the questions. Name a question first.")


def _check_output(output: Path, questions: Path | None, paths: Sequence[str]) -> None:
    if not questions or output.suffix.lower() not in (".csv", ".jsonl"):
        raise NsqaError("--output takes the table of --questions. End its name in .csv or .jsonl.")
    if output.exists() and any(output.samefile(p) for p in (str(questions), *paths) if p != "-"):
        raise NsqaError(f"--output would overwrite the input {output}. Name another file.")


def _answer(
    papers: Collection, question: str, heatmap: Path | None, options: dict[str, Any]
) -> list[Answer]:
    from nsqa.pipelines.asking.heatmap import draw_attention

    answers = papers.ask(question, **options | ({"explain": True} if heatmap else {}))
    for near in [] if answers else papers.nearest(question):
        place = ", ".join(filter(None, (near["source"], f"page {near['page']}", near["section"])))
        notice(f"Near, but no answer ({place}): {shorten(near['text'], NEAR_SHOWN)}")
    if heatmap and answers:
        draw_attention(answers[0], heatmap)
        notice(f"Wrote {heatmap}")
    return answers


def _survey(
    papers: Papers,
    questions: list[str],
    output: Path | None,
    wide: bool,
    as_json: bool,
    options: dict[str, Any],
) -> Iterator[list[Any]]:
    """CSV is printed paper by paper. JSON is one array, and so comes at the end."""
    from nsqa.pipelines.asking.journal import resumed_survey

    table: list[Any] = []
    with ExitStack() as stack:
        write = output and stack.enter_context(table_file(output, wide))
        has_bar = as_json or not sys.stdout.isatty()  # or the rows would break it up
        advance = has_bar and stack.enter_context(progress("Answering", len(papers.library.files)))
        for number, rows in enumerate(resumed_survey(papers, questions, **options)):
            if write:
                write(rows, not number)
            if as_json:
                table += wide_rows(rows) if wide else rows
            else:
                write_csv(rows, sys.stdout, wide, has_header=not number)
            if advance:
                advance(1)
    if as_json:
        yield table
