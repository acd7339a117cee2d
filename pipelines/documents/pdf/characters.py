"""The characters that a PDF gives, as plain text."""

import re
import unicodedata

# PDFium gives a hyphen at the end of a line as U+0002 or U+FFFE.
_ODD = re.compile(
    r"[\x00-\x1f\x7f-\xa0\xad\u2000-\u2011\u2028-\u202f\ud800-\uf8ff\ufb00-\ufb06\ufeff-\uffff"
    r"\U0001d400-\U0001d7ff]+"
)
_RULE = re.compile(r"\.{5,}|_{10,}")  # leaders, and lines that are drawn with characters
_HYPHENS = dict.fromkeys([0x02, 0x2010, 0x2011, 0xFFFE], "-")
_SYMBOL_BULLETS = dict.fromkeys([0xF0B7, 0xF0A7], "•")


def clean(text: str) -> str:
    """The text with single spaces, and without ligatures or control characters."""
    if not (text.isascii() and text.isprintable()):
        text = _ODD.sub(_plain, text)
    if "....." in text or "_____" in text:
        text = _RULE.sub(" ", text)
    return " ".join(text.split()) if "  " in text else text.strip()


def _plain(odd: re.Match[str]) -> str:
    """Ligatures and mathematical letters as plain ones, and nothing for what has no meaning."""
    text = odd[0].translate(_HYPHENS | _SYMBOL_BULLETS)
    if odd.end() == len(odd.string):
        text = text.replace("\xad", "-")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    plain = unicodedata.normalize("NFKC", text)
    return "".join(" " if c.isspace() else c for c in plain if c.isspace() or c.isprintable())
