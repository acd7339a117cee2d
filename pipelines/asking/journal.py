"""A survey that goes on after an interruption: finished papers' rows are kept until its end."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from nsqa.pipelines.asking.papers import Papers
from nsqa.pipelines.asking.records import SurveyRow
from nsqa.pipelines.asking.survey import survey_cells
from nsqa.pipelines.documents.cache import versioned
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.storage import fingerprint


def resumed_survey(
    papers: Papers, questions: Sequence[str], **options: Any
) -> Iterator[list[SurveyRow]]:
    """Each file's rows. Only the same reader, graph, questions and content count as done."""
    files, library = papers.files(), papers.library
    paths = [str(path.absolute()) for path in library.paths]
    name = fingerprint(papers.fingerprint(), paths, questions, options)
    journal = versioned(library.cache, name, "survey")
    done = _finished(journal)
    left = [file for file in files if (file["source"], file["digest"]) not in done]
    if len(left) < len(files):
        notice(f"Going on with the survey: {len(files) - len(left):,} of {len(files):,} are done.")
    cells = survey_cells(papers, questions, files=left, **options)
    for file in files:
        if (key := (file["source"], file["digest"])) in done:
            yield done[key]
        else:
            own = [row for cell in islice(cells, len(questions)) for row in cell]
            if file["digest"] and file["source"] != "-":
                _add(journal, [*key, own])
            yield own
    with suppress(OSError):
        journal.unlink()


def _finished(journal: Path) -> dict[tuple[str, str | None], list[SurveyRow]]:
    done = {}
    with suppress(OSError), journal.open("rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):  # a line that was cut short is done again
                checksum, (source, digest, rows) = json.loads(line)
                if checksum == fingerprint(source, digest, rows):
                    done[source, digest] = rows
    return done


def _add(journal: Path, record: list[Any]) -> None:
    """A cache that cannot be written to only costs time."""
    with suppress(OSError):
        journal.touch(0o600)
        with journal.open("a") as file:
            file.write("\n" + json.dumps([fingerprint(*record), record]))
