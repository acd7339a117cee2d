"""A PDF's text as running prose, with a form feed between pages."""

import re
import unicodedata
from collections import Counter
from statistics import median
from threading import Lock

import pypdfium2 as pdfium

from nsqa.errors import NsqaError
from nsqa.kg.text.normalise import is_word

MOST_PAGES = 5000
SHORT_LINE = 0.7  # of the usual length: a heading, or the end of a paragraph
_PDFIUM = Lock()  # it is not thread-safe
# PDFium marks the hyphen at the end of a line with U+FFFE.
_BROKEN = re.compile(r"\b(\w+)(?:[\ufffe\x02\xad]\s*|-\n)(\w+)")
_BEFORE_PAGE_NUMBER = re.compile(r"(?<=[a-z])(?:\ufffe|-\n)\d+\Z")
_BROKEN_BY_PAGE = re.compile(r"\b(\w+)-\f([a-z]\w*)(\S*) ?")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe]")


def pdf_text(content: bytes) -> str:
    pages = [_BEFORE_PAGE_NUMBER.sub("-", page.replace("\r\n", "\n")) for page in _pages(content)]
    pages = [_LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), page) for page in pages]
    spellings = Counter(re.findall(r"\w+(?:-\w+)*", "\n".join(pages).lower()))
    prose = [_prose(_BROKEN.sub(lambda m: _mended(m[1], m[2], spellings), page)) for page in pages]
    if not any(prose):
        raise NsqaError("it has no text, so it is probably scanned. Run OCR on it first.")
    # A word that is broken between two pages goes to the first.
    return _BROKEN_BY_PAGE.sub(
        lambda m: f"{_mended(m[1], m[2], spellings)}{m[3]}\f", "\f".join(prose)
    )


def _pages(content: bytes) -> list[str]:
    try:
        with _PDFIUM, pdfium.PdfDocument(content) as document:
            if len(document) > MOST_PAGES:
                raise NsqaError(f"it has over {MOST_PAGES:,} pages. Split it.")
            texts = []
            for page in document:
                texts.append(page.get_textpage().get_text_range())
                page.close()
            return texts
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise NsqaError("it is encrypted. Save a copy without the password.") from None
        raise NsqaError("it is damaged or no PDF. Download or copy it again.") from None


def _mended(left: str, right: str, spellings: Counter[str]) -> str:
    """cor-pus loses its hyphen and machine-readable keeps it: as the paper spells it elsewhere."""
    joined, hyphenated = left + right, f"{left}-{right}"
    if votes := spellings[joined.lower()] - spellings[hyphenated.lower()]:
        return joined if votes > 0 else hyphenated
    is_compound = is_word(left) and is_word(right) and not is_word(joined)
    changes_case = right[0].isupper() != left[-1].isupper()
    return hyphenated if is_compound or changes_case or not joined.isalpha() else joined


def _prose(page: str) -> str:
    lines = [" ".join(_UNPRINTABLE.sub(" ", line).split()) for line in page.split("\n")]
    # A number alone at the top or bottom is the page's.
    lines = [line for line in lines if line]
    lines = [s for n, s in enumerate(lines) if not (s.isdigit() and n in (0, len(lines) - 1))]
    if not lines:
        return ""
    short = SHORT_LINE * median(map(len, lines))
    text = lines[:1]
    for line, following in zip(lines, lines[1:], strict=False):  # noqa: RUF007
        is_heading = re.fullmatch(r"([\dA-Z][\d.]* )?[A-Z][^.,;()]*[a-z]", line)
        ends = (
            len(line) < short and (is_heading or line[-1] in ".?!") and not following[0].islower()
        )
        text += ["\n\n" if ends else " ", following]
    return "".join(text)
