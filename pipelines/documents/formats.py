"""A file's format, and its reader."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Literal

from nsqa.errors import NsqaError
from nsqa.files import decode
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.outline import Part, assemble, check_length
from nsqa.pipelines.documents.plain import text_paper

type Format = Literal["pdf", "docx", "xml", "html", "text"]

SUFFIXES: dict[str, Format] = {
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys([".xml", ".nxml", ".tei"], "xml"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".txt", ".text", ".md", ".markdown"], "text"),
}
_PROLOGUE = rb"(?:\xef\xbb\xbf|\s|<\?[^>]*>|<!--.*?-->)*+"
_OPENINGS: dict[Format, re.Pattern[bytes]] = {
    "pdf": re.compile(rb"\s*%PDF-"),
    "docx": re.compile(rb"PK\x03\x04"),
    "html": re.compile(_PROLOGUE + rb"<(?:!doctype )?html", re.I | re.S),
    "xml": re.compile(_PROLOGUE + rb"<(?:!DOCTYPE )?(?:article[^>]*>\s*<front|pmc-articleset|TEI)"
                      rb"|(?:\xef\xbb\xbf)?\s*<(?:\?xml|!DOCTYPE article)", re.S),
}  # fmt: skip
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "it is an old Word file, or has a password. Save it as DOCX without one.",
    b"{\\rtf": "it is an RTF file. Save it as DOCX or PDF.",
}


def format_of(content: bytes, source: str) -> Format:
    """The format that a file's first bytes show, or else its name."""
    named = SUFFIXES.get(PurePath(source).suffix.lower(), "text")
    shown = next((form for form, start in _OPENINGS.items() if start.match(content[:4096])), named)
    # A site that wants a login sends a page in place of the paper.
    return named if named == "pdf" and shown == "html" else shown


def parse_paper(content: bytes, source: str) -> Document:
    """The document in a file's bytes. An error's message reads on from the file's name."""
    for opening, cause in _UNREADABLE.items():
        if content.startswith(opening):
            raise NsqaError(cause)
    if not content:
        raise NsqaError("it is empty.")
    match form := format_of(content, source):
        case "pdf":
            from nsqa.pipelines.documents.pdf.paper import pdf_paper

            if _OPENINGS["html"].match(content[:4096]):
                raise NsqaError("it is a web page and no PDF. Download it again.")
            return pdf_paper(content, source)
        case "text":
            check_length(len(content) // 4)  # before it is decoded
            return text_paper(decode(content, "it"), source)
        case _:
            return assemble(source, _marked_up(content, form))


def _marked_up(content: bytes, form: Format) -> Iterable[Part]:
    from nsqa.pipelines.documents.markup import jats, tei, trees, webpage, word

    if form == "docx":
        return word.word_parts(content)
    if form == "html":
        return webpage.page_parts(trees.html_tree(content))
    root = trees.xml_tree(content)
    if trees.name_of(root) == "TEI":
        return tei.tei_parts(root)
    articles = [article for article in root.iter("{*}article") if len(article)]
    if len(articles) > 1:
        raise NsqaError(f"it holds {len(articles)} articles. Save each as a file of its own.")
    if not articles:
        raise NsqaError("it is XML, but neither JATS nor TEI. Use the paper's PDF.")
    return jats.jats_parts(articles[0])
