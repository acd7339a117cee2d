"""Abbreviations that a text defines: "type 2 diabetes (T2D)" or "MTR [mean tidal range]"."""

import re
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

from nsqa.kg.text.normalise import JOINERS
from nsqa.kg.text.spelling import CLAUSE_WORDS, CLOSE, LOOSE, SMALL_WORDS, cheapest_start

LONGEST_SHORT = 24  # characters
LONGEST_LONG = 150

# Looking ahead, so that brackets within brackets are found too.
_BRACKETS = re.compile(r"[(\[](?=((?:[^()\[\]]|\([^()]{1,20}\)|\[[^\[\]]{1,20}\]){1,300}+))")
_FIELD = re.compile(r"(?:[^,;:]|,(?=\d))+")
_WORD = re.compile(r"\S+")
_CLAUSE_END = re.compile(r"(?<!\b[A-Z])[.;:!?=]\s|\n\s*\n|\s[(\[](?:[^()\[\]]*[)\]](?!\w))?")
_CITATION = re.compile(r"\s?(?:\[[\d,–\- ]+\]|\([^()]*(?:19|20)\d\d[a-z]?\))\Z")
_NO_SHORT_FORM = re.compile(
    r"[=<>%±${}]|^(?:[ivx]+|[IVX]+I|Fig.*|Table.*|and|or|e\.g\.|i\.e\.|see .*)$"
)
_BARE_SHORT = re.compile(r"(?<![\w(\[-])(?=[a-z]?[A-Z][a-z\d]*+[A-Z])[^\W_]{2,10}+(?![\w])")
_TWO_CAPITALS = re.compile(r"[A-Z][a-z\d]*+[A-Z]")  # much quicker to rule out
_PREFIX = re.compile(r"(?:anti|non|pre|post)-|[^\s/]+/")  # not a part of the term, unless spelt
_NO_LAST_WORD = SMALL_WORDS | CLAUSE_WORDS
_QUOTES = "`\"'“”‘’"


type Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Abbreviation:
    """A short form and its long form, with offsets into the text. `record["short"]` works too."""

    short: str
    long: str
    short_start: int
    short_end: int
    long_start: int
    long_end: int

    def keys(self) -> list[str]:
        """The fields' names, so that `dict(record)` works."""
        return [field.name for field in fields(self)]

    def __getitem__(self, key: str) -> Any:
        return {name: getattr(self, name) for name in self.keys()}[key]


def may_define(text: str) -> bool:
    """False for most short texts, which then need no search for abbreviations."""
    return "(" in text or "[" in text or bool(_TWO_CAPITALS.search(text))


def abbreviations(text: str, *, unbracketed: bool = False) -> list[Abbreviation]:
    """The abbreviations that the text defines, in its order.

    `unbracketed` also finds "Ant Colony Optimization ACO", for text that has lost its brackets.
    """
    found = [pair for brackets in _BRACKETS.finditer(text) if (pair := _defined(text, brackets))]
    if unbracketed and _TWO_CAPITALS.search(text):
        known = {pair.short_start for pair in found}
        shorts = (short for short in _BARE_SHORT.finditer(text) if short.start() not in known)
        found += filter(None, (_unbracketed(text, short) for short in shorts))
    return sorted(found, key=lambda pair: pair.short_start)


def _defined(text: str, brackets: re.Match[str]) -> Abbreviation | None:
    """One of "long (short; more)", "short (long, more)", "(long; short)" and "(short: long)"."""
    inside = [field.span() for field in islice(_FIELD.finditer(text, *brackets.span(1)), 2)]
    if not inside:
        return None
    first, before = inside[0], _word_before(text, brackets.start())
    return (
        _long_before(text, first, brackets.start())
        or _long_within(text, before, first)
        or _long_within(text, before, brackets.span(1))
        or _long_within(text, inside[-1], first)
        or _long_within(text, first, inside[-1])
    )


def _word_before(text: str, end: int) -> Span:
    before = text[max(end - LONGEST_SHORT - 2, 0) : end]
    word = re.split(r"[\s(\[]", before.rstrip())[-1]
    return end - len(before) + len(before.rstrip()) - len(word), end


def _long_before(text: str, short: Span, end: int) -> Abbreviation | None:
    short = _trimmed(text, *short)
    form = text[slice(*short)]
    # Without a space it is more often a formula or a plural: "poly(A)", "site(s)".
    if not _is_short(form) or (text[end - 1 : end].strip() and sum(map(str.isupper, form)) < 2):
        return None
    return _pair(text, short, _words_before(text, end))


def _long_within(text: str, short: Span, long: Span) -> Abbreviation | None:
    short = _trimmed(text, *short)
    form = text[slice(*short)]
    if form[1:] == form[1:].lower() or not _is_short(form) or long[1] - long[0] > LONGEST_LONG:
        return None
    pair = _pair(text, short, list(_WORD.finditer(text, *long)))
    is_whole = pair and SMALL_WORDS.issuperset(text[long[0] : pair.long_start].lower().split())
    return pair if is_whole else None


def _unbracketed(text: str, short: re.Match[str]) -> Abbreviation | None:
    words = [word for word in _words_before(text, short.start()) if word[0] not in JOINERS]
    pair = _pair(text, short.span(), words, CLOSE) if words and words[-1][0][-1].isalnum() else None
    # One word is too little evidence: "internet IT".
    return pair if pair and re.search(r"[\s-]", pair.long) else None


def _is_short(form: str) -> bool:
    if len(form) < 2:
        return form.isupper()
    if len(form) > LONGEST_SHORT or len(form.split()) > 2 or not form[0].isalnum():
        return False
    return any(map(str.isalpha, form)) and not _NO_SHORT_FORM.search(form)


def _words_before(text: str, end: int) -> list[re.Match[str]]:
    start = max(end - LONGEST_LONG, 0)
    end = start + len(text[start:end].rstrip())
    if text.endswith((")", "]"), start, end) and (citation := _CITATION.search(text, start, end)):
        end = citation.start()
    start = max((mark.end() for mark in _CLAUSE_END.finditer(text, start, end)), default=start)
    return list(_WORD.finditer(text, start, end))


def _pair(
    text: str, short: Span, words: list[re.Match[str]], most: float = LOOSE
) -> Abbreviation | None:
    form = text[slice(*short)]
    may_be_word = form.isalpha() and form.islower()  # "(left)"
    first = cheapest_start(form, [word[0] for word in words], CLOSE if may_be_word else most)
    if first is None:
        return None
    start, end = _trimmed(text, words[first].start(), words[-1].end())
    if (prefix := _PREFIX.match(text, start, end)) and prefix[0][0].lower() != form[0].lower():
        start = prefix.end()
    long = text[start:end]
    return Abbreviation(form, long, *short, start, end) if _is_long(long, form) else None


def _is_long(form: str, short: str) -> bool:
    if len(form) <= len(short) + 1 or short in form.split() or form.startswith(f"{short}-"):
        return False
    if form.endswith("-") or form.split()[-1] in _NO_LAST_WORD:
        return False
    return not re.search(r"[()\[\]${}]", re.sub(r"[(\[][^()\[\]]*[)\]]", "", form))


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip().lstrip(_QUOTES))
    return start, start + len(text[start:end].rstrip().rstrip(_QUOTES + ","))
