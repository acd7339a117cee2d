"""A survey: each of some questions, asked of each paper alone."""

from collections.abc import Sequence

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.answers import Answerer
from nsqa.pipelines.asking.records import Answer, SurveyRow
from nsqa.pipelines.documents.library import Library
from nsqa.pipelines.terminal import notice, progress


def survey(
    answerer: Answerer,
    library: Library,
    questions: Sequence[str],
    passages: int,
    min_score: float | None,
) -> list[SurveyRow]:
    """A row for each file and question, also where there is no answer."""
    rows, errors = [], {}
    with progress("Answering", len(questions) * len(library.papers)) as advance:
        for paper in library.papers:
            alone = Answerer([paper], answerer.matcher, answerer.reader)
            original = paper.document.source
            sources = [original, *(copy for copy, of in library.copies.items() if of == original)]
            for question in questions:
                try:
                    found = alone.ask(question, 1, passages, min_score)
                    answer, note = (found[0], None) if found else (None, "nothing fits")
                except NsqaError as error:  # one bad question must not cost the others' answers
                    errors[question], answer, note = error, None, f"not asked: {error}"
                rows += [_row(source, question, answer, note) for source in sources]
                advance(1)
    if errors and all((row["note"] or "").startswith("not asked") for row in rows):
        raise errors[questions[0]]
    for question, cause in errors.items():
        notice(f"Skipped {question[:40]!r}: {cause}")
    for source, why in library.skipped.items():
        rows += [_row(source, question, None, f"not read: {why}") for question in questions]
    return sorted(rows, key=lambda row: row["source"])


def _row(source: str, question: str, answer: Answer | None, note: str | None) -> SurveyRow:
    return SurveyRow(
        source=source,
        question=question,
        answer=answer and answer["answer"],
        score=answer and answer["score"],
        page=answer and answer["page"],
        start=answer and answer["start"],
        end=answer and answer["end"],
        sentence=answer and answer["sentence"],
        note=note,
        section=answer and answer["section"],
        kind=answer and answer["kind"],
    )
