"""Telling a paper from a scan, and from text whose font gives the wrong letters."""

import re
from collections.abc import Sequence

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.pdf.glyphs import STAMP

FEWEST_WORDS = 12  # to judge a page by
COVER = 2500  # characters: what an archive may put in front of a scan
USUAL_SHARE = 0.54  # of ten letters: 0.7 in English, about 0.6 in Polish, 0.4 when shuffled

_COMMON = frozenset(
    """
    the of and to in is for that with was were are on by as we from this be at or not it
    der die und das von mit les des et la le el los las que del di che een van het
    """.split()  # noqa: SIM905
)
_NUMBER = re.compile(r"[\d\W]*\d[\d\W]*")
_VOWEL = re.compile(r"[aeiouyà-æè-ïò-öø-ýāăąēėęěīıōőūůű]", re.I)
_USUAL = re.compile(r"[aeilnorstu]", re.I)
_DIGITS = re.compile(r"\d+")
_LATIN = re.compile(r"[!-ɏ]")


def judge(pages: Sequence[str], pictures: Sequence[int], drawn: int) -> str:
    """Refuse a PDF whose text is of no use; else say which of its pages are not, if many are.

    `pages` holds each page's text without furniture, `pictures` the numbers of the pages that are
    images, and `drawn` the count of glyphs.
    """
    characters = sum(map(len, pages))
    garbled = [number for number, page in enumerate(pages, 1) if _is_garbled(page)]
    if 2 * sum(len(pages[number - 1]) for number in garbled) > characters or (
        drawn > 200 * len(pages) and characters < 0.1 * drawn
    ):
        raise NsqaError(
            "its text is gibberish, as its fonts do not say which letters they draw. "
            "Run OCR on it first, replacing the text."
        )
    is_scan = 2 * len(pictures) > len(pages)
    is_stamp = _is_stamp(pages) or (is_scan and characters < COVER + 100 * len(pictures))
    if not characters or is_stamp:
        raise NsqaError(
            "it has no text but perhaps a stamp, so it is probably scanned. Run OCR on it first."
        )
    if is_scan:
        return (
            f"{len(pictures)} of its {len(pages)} pages are scanned images. Run OCR to read them."
        )
    if garbled:
        return f"the font on page {garbled[0]} gives gibberish. Run OCR to read it."
    return ""


def _is_stamp(pages: Sequence[str]) -> bool:
    """Whether all pages have the same few words, wherever they stand and whatever is drawn."""
    is_short = len(pages) > 1 and max(map(len, pages)) < STAMP
    return is_short and len({_DIGITS.sub("", page) for page in pages}) == 1


def _is_garbled(page: str) -> bool:
    """Whether a page has neither the commonest words nor the look of any language."""
    words = page[:3000].split()
    common = [word for word in words if word in _COMMON]
    # Shuffled letters spell one or two of them by chance.
    if len(common) >= 0.03 * len(words) and len(set(common)) >= min(len(words) // 25, 3):
        return False
    tokens, words = len(words), [word for word in words if not _NUMBER.fullmatch(word)]
    letters = "".join(words)
    if 2 * len(words) < tokens or (len(words) < FEWEST_WORDS and len(letters) < 200):
        return False
    if len(_LATIN.findall(letters)) < 0.8 * len(letters):  # another script, or symbols
        return 2 * sum(map(str.isalpha, letters)) < len(letters)
    plain = sum(c.isalpha() and c.isascii() for c in letters)
    is_lettered = plain > 0.6 * len(letters) and len(_USUAL.findall(letters)) > USUAL_SHARE * plain
    has_vowels = sum(bool(_VOWEL.search(word)) for word in words) > 0.7 * len(words)
    return not (is_lettered and has_vowels and len(_VOWEL.findall(letters)) > 0.27 * len(letters))
