"""Questions about whole papers: QASPER's own layout, and JSON lines with evidence paragraphs."""

import re
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from nsqa.errors import NsqaError
from nsqa.files import LARGEST_TEXT, decode, open_bytes, parse_json, read_text
from nsqa.pipelines.datasets.placeholders import as_printed, trimmed, without_placeholders

_OFFICIAL = re.compile(rb'\W*\{\s*"[^"]+"\s*:\s*\{\s*"(title|abstract|full_text|qas)"')
_EVIDENCE_LINE = re.compile(rb'\W*\{"paper": ?"[^\n]*"answers": ?\[\{"kind"')
_TAR = re.compile(rb".{257}ustar", re.S)


class Annotation(NamedTuple):
    """One person's answer: `spans`, `free` text, `yes`, `no` or `none`, and its paragraphs."""

    kind: str
    parts: list[str]  # as they stand in the paper's text
    text: str  # as it is scored
    evidence: list[str]


class PaperQuestion(NamedTuple):
    """A question with each person's answer."""

    id: str
    question: str
    annotations: list[Annotation]


class AnnotatedPaper(NamedTuple):
    """A paper, or those of its paragraphs that are known, as Markdown, with its questions."""

    name: str
    text: str
    questions: list[PaperQuestion]


def is_qasper(path: Path) -> bool:
    """Whether the file has one of the two layouts, or is QASPER's archive."""
    if not path.is_file():  # a pipe can be read only once
        return False
    with open_bytes(path) as file:
        head = file.read(4096)
    return any(layout.match(head) for layout in (_OFFICIAL, _EVIDENCE_LINE, _TAR))


def read_qasper(path: Path) -> dict[str, list[AnnotatedPaper]]:
    """The papers of a file under its name, or those of each JSON file in an archive."""
    with open_bytes(path) as file:
        is_archive = _TAR.match(file.read(512))
    try:
        texts = _archived(path) if is_archive else {path.name: read_text(path)}
        return {name: _papers(text, name) for name, text in texts.items()}
    except (LookupError, TypeError, AttributeError, tarfile.TarError) as error:
        raise NsqaError(
            f"{path} looks like QASPER, but is not ({type(error).__name__}: {error}). "
            "Get the files with `nsqa data fetch qasper`."
        ) from None


def _archived(path: Path) -> dict[str, str]:
    with open_bytes(path) as file, tarfile.open(fileobj=file, mode="r|") as archive:
        texts = {
            Path(member.name).name: decode(content.read(LARGEST_TEXT), member.name)
            for member in archive
            if re.fullmatch(r"(.*/)?qasper-.*\.json", member.name)
            and (content := archive.extractfile(member))
        }
    if not texts:
        raise LookupError("it holds no qasper-*.json")
    return texts


def _papers(text: str, name: str) -> list[AnnotatedPaper]:
    if _OFFICIAL.match(text[:4096].encode(errors="replace")):
        return [_official(key, paper) for key, paper in parse_json(text, name).items()]
    papers: dict[str, list[PaperQuestion]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            row = parse_json(line, name, number)
            annotations = [
                _annotation(row["paper"], a.get("spans", []), a.get("text", ""), row["evidence"])
                for a in row["answers"]
            ]
            asked = PaperQuestion(
                f"{Path(name).stem}-{number}", row["question"].strip(), annotations
            )
            papers.setdefault(row["paper"], []).append(asked)
    return [AnnotatedPaper(key, _known_text(asked), asked) for key, asked in papers.items()]


def _known_text(questions: list[PaperQuestion]) -> str:
    paragraphs = (p for asked in questions for answer in asked.annotations for p in answer.evidence)
    return "\n\n".join(dict.fromkeys(paragraphs))


def _official(name: str, paper: Any) -> AnnotatedPaper:
    blocks = [f"# {paper['title']}", "## Abstract", paper["abstract"]]
    for section in paper["full_text"]:
        heading = (section["section_name"] or "").rpartition(" ::: ")[2]
        blocks += [f"## {heading}"] * bool(heading) + section["paragraphs"]
    blocks += [figure["caption"] for figure in paper.get("figures_and_tables", ())]
    questions = [
        PaperQuestion(
            qa["question_id"],
            qa["question"].strip(),
            [_official_annotation(name, entry["answer"]) for entry in qa["answers"]],
        )
        for qa in paper["qas"]
    ]
    return AnnotatedPaper(name, "\n\n".join(as_printed(block, name) for block in blocks), questions)


def _official_annotation(paper: str, answer: Any) -> Annotation:
    verdict = {True: "Yes", False: "No", None: ""}[answer["yes_no"]]
    text = "" if answer["unanswerable"] else answer["free_form_answer"] or verdict
    return _annotation(paper, answer["extractive_spans"], text, answer["evidence"])


def _annotation(paper: str, spans: list[str], text: str, evidence: Iterable[str]) -> Annotation:
    parts = [as_printed(part, paper) for part in map(trimmed, spans) if part]
    kind = "spans" if spans else {"Yes": "yes", "No": "no", "": "none"}.get(text, "free")
    scored = without_placeholders(", ".join(spans) or text)
    return Annotation(kind, parts, scored, [as_printed(p, paper) for p in evidence])
