"""Telling a bibliography from prose, also from prose that cites often."""

import re
from collections.abc import Sequence
from itertools import groupby

from nsqa.pipelines.documents.document import Block

FEWEST_ENTRIES = 3  # of a list that has no heading

# "Reference" alone labels a translation, and "Literature" a review.
HEADING = re.compile(
    r"(?-i:(?![a-z]))(?:[\dIVX]{1,4}\.?\s+)?"
    r"(?:(?:supplementary|additional|selected|cited|list of|notes and|bibliographic(?:al)?)\s+)?"
    r"(?:references(?: cited| (?:and|&) (?:notes|links|further reading))?|reference list"
    r"|r e f e r e n c e s|bibliography"
    r"|(?:literature|works|sources) cited)\s*[:.]?",
    re.I,
)
KEY = re.compile(r"\[(?:\d{1,4}|[A-Z][A-Za-z+]{1,5}\d\d[a-z]?)\]\s*")  # [12] or [AB07]
NUMBER = re.compile(rf"{KEY.pattern}|\(?\d{{1,3}}[.)]\s+|\d{{1,3}}\s+(?=[A-Z])")
_SURNAME = r"(?:[a-z]{2,3} ){0,2}[^\W\d_a-z][\w'’\-]+"
_AUTHOR = re.compile(
    rf"{_SURNAME}(?: {_SURNAME})?"
    r"(?:, (?:[A-Z]\.|[A-Z]{1,3}[,.])| [A-Z]{1,3}(?:[,.]| \(?\d| et))"
    rf"|(?:[A-Z]\.[ \-]?){{1,3}}{_SURNAME}(?:,| and | et al|\.)"
    rf"|{_SURNAME},? (?:[A-Z]\.? )?{_SURNAME}(?:(?:,|,? and) [^.]{{3,300}})?\. \(?(?:19|20)\d\d"
    rf"|{_SURNAME}, {_SURNAME}[^.]{{0,200}}\. [\"“]"
)
_YEAR = re.compile(r"\b(?:1[89]|20)\d\d[a-z]?\b")
_SOURCE = re.compile(
    r"\d\s?[:;(]\s?\w?\d|\d[–\-]\d|\d, \d"
    r"|\b(?:pp?\.|vol\.|doi\b|In\b|Press|arXiv|Journal|Proc|http)"
)
_PAGES = re.compile(r"[:,.] ?\d+[–\-]\d+(?:,? \(?\d{4}\)?)?\.?\Z")
_CITATION = re.compile(r" \([^\W\d][^()]{0,200} (?:19|20)\d\d[a-z]?\)")
_OWN_VOICE = re.compile(r"\b(?:[Ww]e|[Oo]ur|found|showed|reported|were|was)\b")
_PROSE = ("paragraph", "list_item")


def begins_entry(text: str) -> bool:
    """Whether a text begins as an entry of a bibliography does: with an author."""
    number = NUMBER.match(text)
    return bool(_AUTHOR.match(text, number.end() if number else 0, 400))


def with_references(text: str, blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with those under a bibliography's heading, or in a run of entries, marked."""
    marked, is_listing = [], False
    for block in blocks:
        if block.kind in ("heading", "paragraph") and HEADING.fullmatch(text, *block[1:3]):
            block, is_listing = block._replace(kind="heading", level=block.level or 1), True
        elif block.kind == "heading":
            is_listing = False
        elif is_listing and block.kind in _PROSE and not is_prose(text[block.start : block.end]):
            block = block._replace(kind="reference")
        marked.append(block)
    found: list[Block] = []
    for are_entries, group in groupby(marked, lambda block: _is_entry(text, block)):
        run = list(group)
        is_list = are_entries and len(run) >= FEWEST_ENTRIES
        found += [block._replace(kind="reference") for block in run] if is_list else run
    return found


def _is_entry(text: str, block: Block) -> bool:
    if block.kind not in (*_PROSE, "footnote") or block.end - block.start > 1000:
        return False
    entry = text[block.start : block.end]
    key = block.kind != "footnote" and KEY.match(entry)
    is_begun = begins_entry(entry) or (key and entry[key.end() :][:1].isupper())
    is_cited = is_begun and _YEAR.search(entry) and _SOURCE.search(entry)
    # A title may speak in its authors' voice, but prose does not end in page numbers.
    return bool(is_cited and (_PAGES.search(entry[-40:]) or not _OWN_VOICE.search(entry)))


def is_prose(entry: str) -> bool:
    """Whether a text is clearly no entry. Prose may follow a bibliography without a heading."""
    entry, citations = _CITATION.subn("", entry)
    if NUMBER.match(entry) or begins_entry(entry) or _SOURCE.search(entry, len(entry) - 60):
        return False
    words = entry.split()
    is_plain = len(words) > (8 if citations else 15) and sum(map(str.islower, words)) > 0.7 * len(
        words
    )
    return is_plain or (len(words) > 6 and bool(_OWN_VOICE.search(entry)))
