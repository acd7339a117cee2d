"""A file's format, and its reader."""

from nsqa.files import decode
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.plain import text_paper


def format_of(content: bytes, source: str) -> str:
    """The format that a file's first bytes show, or else its name."""
    return "pdf" if content.startswith(b"%PDF-") or source.lower().endswith(".pdf") else "text"


def parse_paper(content: bytes, source: str) -> Document:
    """The document in a file's bytes. An error's message reads on from the file's name."""
    if format_of(content, source) == "pdf":
        from nsqa.pipelines.documents.pdf.paper import pdf_paper

        return pdf_paper(content, source)
    return text_paper(decode(content, "it"), source)
