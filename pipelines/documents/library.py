"""Papers as text cut into passages, cached by their content."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from nsqa.errors import NsqaError
from nsqa.kg.relations import WORDS_VERSION
from nsqa.kg.text.tokens import tokenise
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.workspace.storage import write_json

SUFFIXES = (".pdf", ".txt", ".text", ".md", ".markdown")
LARGEST_FILE = 500_000_000
LONGEST_TEXT = 20_000_000
PASSAGE = 800  # characters
HEADING = 120  # a paragraph as short as this joins the next
CACHE_VERSION = 2

_ABBREVIATED = "".join(
    rf"(?<!\b{word}\.)"
    for word in ("al", "e.g", "i.e", "cf", "vs", "Fig", "Eq", "Dr", "St", "[A-Z]")
)
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n\s*")
_SENTENCE_END = re.compile(rf"[.!?]{_ABBREVIATED}[\"”’)]?\s+(?=[^a-z\s])|{_PARAGRAPH_END.pattern}")
_CITED_YEAR = re.compile(r"\. \(?(?:19|20)\d\d[a-z]?\)?\. ")
_CITED_VENUE = re.compile(r"\b(?:Proceedings|Journal|arXiv|pages|pp\.)|\d:\d")
_PIECE = re.compile(rf"\S.{{0,{PASSAGE - 2}}}(?:\s+|\Z)|\S{{1,{PASSAGE}}}", re.S)


class Document(NamedTuple):
    source: str
    text: str
    passages: list[tuple[int, int]]
    lemmas: list[str]  # each passage's content words, joined by spaces

    @classmethod
    def of(cls, source: str, text: str) -> Self:
        if len(text) > LONGEST_TEXT:
            raise NsqaError(f"it has over {LONGEST_TEXT:,} characters. Split it.")
        if not (passages := list(_passages(text))):
            raise NsqaError("it is empty.")
        return cls(source, text, passages, [_lemmas(text[start:end]) for start, end in passages])

    def page(self, offset: int) -> int:
        return self.text.count("\f", 0, offset) + 1


def _lemmas(passage: str) -> str:
    """None for a bibliography, whose titles match many questions and answer few."""
    if len(_CITED_YEAR.findall(passage)) > 1 and _CITED_VENUE.search(passage):
        return ""
    return " ".join(word.lemma for word in tokenise(passage).words if word.is_content)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Offsets that cover all the text, each with the space after it. A very long one is cut."""
    ends = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    for start, end in pairwise(ends):
        yield from (piece.span() for piece in _PIECE.finditer(text, start, end))


def _passages(text: str) -> Iterator[tuple[int, int]]:
    """Whole sentences. Within a paragraph, each passage repeats the last one of that before it."""
    held: list[tuple[int, int]] = []
    for start, end in sentences(text):
        if held:
            ends_paragraph = _PARAGRAPH_END.search(text, *held[-1]) and start - held[0][0] > HEADING
            if ends_paragraph or end - held[0][0] > PASSAGE:
                yield held[0][0], held[-1][1]
                held = [] if ends_paragraph or end - held[-1][0] > PASSAGE else held[-1:]
        held.append((start, end))
    if held:
        yield held[0][0], held[-1][1]


def read_documents(paths: Iterable[Path], cache: Path) -> tuple[list[Document], dict[str, str]]:
    """The papers in these files and folders, or `-`, and why each of the others is unreadable."""
    files = list(dict.fromkeys(file for path in paths for file in _files(path)))
    documents, skipped = [], {}
    with progress("Reading papers", len(files)) as advance:
        for file in files:
            # A name need not be UTF-8, but what we print must be.
            source = str(file).encode(errors="replace").decode()
            try:
                documents.append(_read(file, source, cache))
            except (NsqaError, OSError) as error:
                skipped[source] = getattr(error, "strerror", None) or str(error)
                notice(f"Skipped {source}: {skipped[source]}")
            advance(1)
    if not documents:
        raise NsqaError(f"There is no paper to read. Name {', '.join(SUFFIXES)} files or a folder.")
    return documents, skipped


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [f for f in path.rglob("*") if f.is_file() and "/." not in f"/{f.relative_to(path)}"]
    if others := sorted({file.suffix.lower() for file in found} - {*SUFFIXES, ""}):
        notice(f"Not reading the {', '.join(others)} files in {path}. Save papers as PDF or text.")
    return sorted(file for file in found if file.suffix.lower() in SUFFIXES)


def _read(file: Path, source: str, cache: Path) -> Document:
    if source == "-":
        return Document.of(source, _text(sys.stdin.buffer.read(LARGEST_FILE), file))
    if file.stat().st_size > LARGEST_FILE:
        raise NsqaError(f"it is over {LARGEST_FILE // 10**6} MB. Split it.")
    content = file.read_bytes()
    entry = cache / f"{hashlib.sha256(content).hexdigest()}-{CACHE_VERSION}-{WORDS_VERSION}.json"
    with suppress(OSError, ValueError, TypeError):
        return Document(source, *json.loads(entry.read_bytes()))
    document = Document.of(source, _text(content, file))
    with suppress(OSError):  # a workspace that cannot be written to only costs time
        write_json(entry, document[1:])
    return document


def _text(content: bytes, file: Path) -> str:
    if content.startswith(b"%PDF-") or file.suffix.lower() == ".pdf":
        from nsqa.pipelines.documents.pdf import pdf_text

        return pdf_text(content)
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := content.decode("utf-8-sig")):
            return text
    raise NsqaError("it is neither a PDF nor UTF-8 text. Save it as one of them.")
