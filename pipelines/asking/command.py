"""`nsqa ask`: one question, or a survey. Bad arguments are refused before a reader is loaded."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.records import Answer, SurveyRow
from nsqa.pipelines.asking.survey_files import read_question_list, write_table
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace

NEAR_SHOWN = 240  # characters


def ask(
    workspace: Workspace,
    words: Sequence[str],
    questions: Path | None = None,
    output: Path | None = None,
    heatmap: Path | None = None,
    run: str | None = None,
    reader: str | None = None,
    device: str = "auto",
    **options: Any,
) -> list[Answer] | list[SurveyRow]:
    """`words` are the question, unless a file has the questions, and then the papers."""
    options = {name: value for name, value in options.items() if value is not None}
    paths = words if questions else words[1:]
    if not paths:
        raise NsqaError('Name a question and papers: nsqa ask "What was measured?" paper.pdf')
    for path in paths:
        if path != "-" and not Path(path).exists():
            raise NsqaError(f"There is no file or folder {path!r}. Is the question in quotes?")
    if questions and (heatmap or options.keys() & {"top", "explain"}):
        raise NsqaError("--top, --explain and --heatmap are for one question, not --questions.")
    if output and (not questions or output.suffix.lower() not in (".csv", ".jsonl")):
        raise NsqaError("--output takes the table of --questions. End its name in .csv or .jsonl.")
    if (
        output
        and output.exists()
        and any(output.samefile(p) for p in (questions, *paths) if p and p != "-")
    ):
        raise NsqaError(f"--output would overwrite the input {output}. Name another file.")
    listed = read_question_list(questions) if questions else []

    from nsqa.pipelines.asking.heatmap import draw_attention
    from nsqa.pipelines.asking.papers import Papers

    papers = Papers(*paths, home=workspace, run=run, reader=reader, device=device)
    if questions:
        rows = papers.survey(listed, **options)
        if output:
            write_table(rows, output)
        return rows
    answers = papers.ask(words[0], **options | ({"explain": True} if heatmap else {}))
    for near in [] if answers else papers.nearest(words[0]):
        place = ", ".join(filter(None, (near["source"], f"page {near['page']}", near["section"])))
        notice(f"Near, but no answer ({place}): {shorten(near['text'], NEAR_SHOWN)}")
    if heatmap and answers:
        draw_attention(answers[0], heatmap)
        notice(f"Wrote {heatmap}")
    return answers
