"""A document cut into passages for the search and the reader."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nsqa.kg.text.sentences import LONGEST_SENTENCE, sentences
from nsqa.pipelines.documents.document import Block, Document

PASSAGE = LONGEST_SENTENCE  # characters
SHORT = 120  # a passage as short as this goes on into the next block
FEWEST_WORDS = 8  # fewer are a formula or a label
_WORD = re.compile(r"[^\W\d_]{3,}")
_LINE = re.compile(r"[^\r\n]+")

type Span = tuple[int, int]


class Passage(NamedTuple):
    """A span of whole sentences, or of a table's rows."""

    start: int
    end: int
    section: str
    lemmas: str  # of its content words, joined by spaces


def cut_passages(document: Document) -> list[Passage]:
    """The passages of all that can answer a question, in reading order."""
    from nsqa.kg.text.tokens import tokenise  # `nsqa read` does not wait for spaCy

    passages = []
    for run in _runs(document):
        # A table's rows are also found by the words of its caption.
        has_caption = run[-1].kind == "table" and len(run) > 1 and run[-2].kind == "caption"
        caption = run[-2] if has_caption else None
        for start, end in _spans(document.text, run):
            words = document.text[start:end]
            if caption and caption.end <= start:
                words += " " + document.text[caption.start : caption.end][:PASSAGE]
            lemmas = " ".join(word.lemma for word in tokenise(words).words if word.is_content)
            passages.append(Passage(start, end, document.section(end - 1), lemmas))
    return passages


def searched_words(passages: Sequence[Passage]) -> list[list[str]]:
    """Each passage's lemmas, with those of its headings: "Funding" says what its section is."""
    from nsqa.kg.text.tokens import tokenise

    headings = {
        section: [w.lemma for w in tokenise(section).words if w.is_content and w.text.isalpha()]
        for section in {passage.section for passage in passages}
    }
    return [passage.lemmas.split() + headings[passage.section] for passage in passages]


def sentence_around(document: Document, start: int, end: int) -> Span:
    """The sentences, or a table's rows, that a span touches in the block where it begins."""
    block = document.block(start)
    if block.end <= start < end:  # on a heading's marks, between two blocks
        block = document.block(end - 1)
    touched: list[Span] = []
    for sentence in _sentences(document.text, block):
        if touched and sentence[0] >= end:
            break
        if sentence[1] > start:
            touched.append(sentence)
    return (touched[0][0], touched[-1][1]) if touched else (block.start, block.end)


def _runs(document: Document) -> Iterator[list[Block]]:
    """Neighbouring blocks that may share a passage."""
    run: list[Block] = []
    for block in document.blocks:
        is_asked = _is_asked(document.text, block)
        if run and not (is_asked and _belongs(block, run[-1])):
            if block.kind != "reference" or run[-1].kind != "heading":
                yield run
            run = []
        if is_asked:
            run.append(block)
    if run:
        yield run


def _is_asked(text: str, block: Block) -> bool:
    """Of what is no prose, the authors before the first heading are, and all that is in words."""
    if block.kind == "other" and block.section:
        words = _WORD.findall(text, block.start, block.end)
        return len(words) >= FEWEST_WORDS and 2 * sum(map(len, words)) > block.end - block.start
    return block.kind != "reference"


def _belongs(block: Block, before: Block) -> bool:
    if block.kind == "heading":
        return False
    if before.kind in ("title", "heading") or (before.kind, block.kind) == ("caption", "table"):
        return True
    prose = ("paragraph", "list_item")
    return (before.kind in prose and block.kind in prose) or before.kind == block.kind == "other"


def _spans(text: str, run: list[Block]) -> Iterator[Span]:
    """Within a paragraph, each passage repeats the last sentence of the one before it."""
    held: list[Span] = []
    for block in run:
        # A list stays with the words that lead to it, and a table with its caption.
        if held and block.kind == "paragraph" and held[-1][1] - held[0][0] > SHORT:
            yield held[0][0], held[-1][1]
            held = []
        for start, end in _sentences(text, block):
            if held and end - held[0][0] > PASSAGE:
                yield held[0][0], held[-1][1]
                overlaps = block.kind != "table" and block.start <= held[-1][0] >= end - PASSAGE
                held = held[-1:] if overlaps else []
            held.append((start, end))
    if held:
        yield held[0][0], held[-1][1]


def _sentences(text: str, block: Block) -> Iterator[Span]:
    """A block's sentences, without the space after them. A table's row counts as one."""
    pieces = [(block.start, block.end)]
    if block.kind == "table":
        pieces = [row.span() for row in _LINE.finditer(text, block.start, block.end)]
    for first, last in pieces:
        piece = text[first:last]
        is_row = block.kind == "table" and len(piece) <= PASSAGE and not piece.isspace()
        for start, end in [(0, len(piece))] if is_row else sentences(piece):
            yield first + start, first + start + len(piece[start:end].rstrip())
