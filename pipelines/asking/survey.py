"""A survey: each of some questions, asked of each paper alone."""

from collections.abc import Iterator, Sequence
from itertools import batched, product

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.answers import PASSAGES, Job, answer_jobs
from nsqa.pipelines.asking.collection import Collection
from nsqa.pipelines.asking.records import Answer, SurveyRow
from nsqa.pipelines.terminal import notice

JOBS_AT_ONCE = 8


def survey_rows(
    papers: Collection,
    questions: Sequence[str],
    top: int = 1,
    passages: int = PASSAGES,
    min_score: float | None = None,
    explain: bool = False,
) -> Iterator[SurveyRow]:
    """Up to `top` rows for each file and question, and one where there is no answer."""
    files, refused = papers.files(), {}
    for group in batched(product(files, questions), JOBS_AT_ONCE, strict=False):
        jobs = [
            Job(papers.only(file["source"]), question, top, passages, min_score, explain)
            for file, question in group
            if not file["cause"]
        ]
        results = zip(jobs, answer_jobs(jobs), strict=True)
        for file, question in group:
            source = file["source"]
            if file["cause"]:
                yield _row(source, question, note=f"not read: {file['cause']}")
                continue
            job, found = next(results)
            if isinstance(found, NsqaError):
                if question not in refused:
                    refused[question] = found
                    if len(refused) == len(set(questions)):
                        raise found
                    notice(f"Skipped {question[:40]!r}: {found}")
                yield _row(source, question, note=f"not asked: {found}")
            elif found:
                yield from (_row(source, question, answer) for answer in found)
            else:
                page = next((near["page"] for near in job.answerer.nearest(question, 1)), None)
                yield _row(source, question, note="nothing fits", nearest_page=page)


def _row(
    source: str,
    question: str,
    answer: Answer | None = None,
    note: str | None = None,
    nearest_page: int | None = None,
) -> SurveyRow:
    row = SurveyRow(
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
        nearest_page=nearest_page,
    )
    if answer and "explanation" in answer:
        row["explanation"] = answer["explanation"]
    return row
