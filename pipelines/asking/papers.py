"""Papers to ask questions of, and the choice of a reader."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nsqa.errors import NsqaError
from nsqa.kg.matcher import Matcher
from nsqa.pipelines.asking.answers import Answerer
from nsqa.pipelines.asking.calibration import DISTILBERT, TINY_ROBERTA
from nsqa.pipelines.documents.library import read_documents
from nsqa.pipelines.reading.loading import load_reader, named_reader
from nsqa.pipelines.reading.reader import Reader
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run

PRETRAINED = (TINY_ROBERTA, DISTILBERT)  # the better one first
COLUMNS = ("source", "question", "answer", "score", "page", "start", "end", "sentence", "note")


class Papers(Answerer):
    """PDF, text and Markdown files, or folders of them. `skipped` names the unreadable ones."""

    def __init__(
        self,
        *paths: Path | str,
        home: Path | str | None = None,
        run: str | None = None,
        reader: str | None = None,
    ) -> None:
        workspace = Workspace(home)
        documents, self.skipped = read_documents(map(Path, paths), workspace.cache)
        chosen = named_reader(workspace, run, reader) or _default_reader(workspace)
        notice(f"Reader: {chosen.name}")
        if workspace.graph_file.exists():
            matcher = workspace.matcher()
        else:
            if chosen.rules.rules:
                notice("There is no graph, so only equal words are linked. Run `nsqa kg build`.")
            matcher = Matcher()
        super().__init__(documents, matcher, chosen)

    def survey(self, questions: Iterable[str], **options: Any) -> list[dict[str, Any]]:
        """A row for each paper and question, also where there is no answer."""
        rows, errors, questions = [], [], list(questions)
        with progress("Answering", len(questions) * len(self.documents)) as advance:
            for question in questions:
                found = {
                    source: {"note": f"not read: {why}"} for source, why in self.skipped.items()
                }
                try:
                    answers = zip(self.documents, self.ask_each(question, **options), strict=True)
                    for document, answer in answers:
                        found[document.source] = answer or {"note": "nothing fits"}
                        advance(1)
                except NsqaError as error:  # one bad question must not cost the others' answers
                    errors.append(error)
                    if len(errors) == len(questions):
                        raise
                    notice(f"Skipped {question[:40]!r}: {error}")
                    found |= {doc.source: {"note": f"not asked: {error}"} for doc in self.documents}
                rows += [row | {"source": s, "question": question} for s, row in found.items()]
        rows.sort(key=lambda row: row["source"])
        return [{column: row.get(column) for column in COLUMNS} for row in rows]


def _default_reader(workspace: Workspace) -> Reader:
    """A pretrained model, which is better on whole papers; failing those, the default run."""
    failures = []
    for model in PRETRAINED:
        try:
            from nsqa.pipelines.reading.pieces import pretrained_reader

            reader = pretrained_reader(model)
            break
        except NsqaError as error:
            failures.append(error)
    else:
        if not (run := Run.default(workspace)):
            raise failures[0]
        reader = load_reader(run)
    if failures:
        notice(f"{PRETRAINED[0]} reads whole papers better than {reader.name}. {failures[0]}")
    return reader
