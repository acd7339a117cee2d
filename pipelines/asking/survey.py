"""A survey: each of some questions, asked of each paper alone."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched, product

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.answers import PASSAGES, Job, answer_jobs
from nsqa.pipelines.asking.collection import Collection
from nsqa.pipelines.asking.records import NOTHING_FITS, Answer, ListedFile, SurveyRow
from nsqa.pipelines.features.links import links_in_words
from nsqa.pipelines.terminal import notice

JOBS_AT_ONCE = 8


def survey_cells(
    papers: Collection,
    questions: Sequence[str],
    top: int = 1,
    passages: int = PASSAGES,
    min_score: float | None = None,
    explain: bool = False,
    files: Sequence[ListedFile] | None = None,
) -> Iterator[list[SurveyRow]]:
    """For each file and question up to `top` rows, or one that says why there is no answer."""
    refused = set()

    def job_for(file: ListedFile, question: str) -> Job | str:
        """Or else why the file cannot be read."""
        try:
            source, options = file["source"], (top, passages, min_score, explain)
            return file["cause"] or Job(papers.only(source), question, *options)
        except NsqaError as error:
            return str(error)

    pairs = product(papers.files() if files is None else files, questions)
    for group in batched(pairs, JOBS_AT_ONCE, strict=False):
        jobs = [job_for(file, question) for file, question in group]
        results = iter(answer_jobs([job for job in jobs if isinstance(job, Job)]))
        for (file, question), job in zip(group, jobs, strict=True):
            row = partial(_row, file["source"], question, explain)
            if isinstance(job, str):
                yield [row(note=f"not read: {job}")]
            elif isinstance(found := next(results), NsqaError):
                if question not in refused:
                    refused.add(question)
                    if refused == set(questions):
                        raise found
                    notice(f"Skipped {question[:40]!r}: {found}")
                yield [row(note=f"not asked: {found}")]
            elif found:
                yield list(map(row, found))
            else:
                page = next((near["page"] for near in job.answerer.nearest(question, 1)), None)
                yield [row(note=NOTHING_FITS, nearest_page=page)]


def _row(
    source: str,
    question: str,
    explain: bool,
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
    if explain:
        about = answer and answer["explanation"]
        row["links"], row["explanation"] = links_in_words(about["links"]) if about else "", about
    return row
