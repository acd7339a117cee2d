"""Noticing that a paper is there already."""

import hashlib

from nsqa.pipelines.documents.document import Document


def words_digest(document: Document) -> str:
    """The same for files with the same words, whatever their bytes.

    Versions that differ in a word stay apart, since that word may be the answer.
    """
    # A stamp says when and for whom a copy was downloaded.
    blocks = [block for block in document.blocks if block.kind != "other"] or document.blocks
    words = "".join(document.text[block.start : block.end] for block in blocks).split()
    return hashlib.sha256("".join(words).encode()).hexdigest()
