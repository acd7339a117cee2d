"""Noticing that a paper is there already."""

import hashlib

from nsqa.pipelines.documents.document import Document


class Originals:
    """The papers seen so far. Files with the same words are one paper, whatever their bytes.

    Versions that differ in a word stay apart, since that word may be the answer.
    """

    def __init__(self) -> None:
        self._sources: dict[bytes, str] = {}

    def repeated_by(self, document: Document) -> str | None:
        """The source of the earlier paper with these words. Without one, remember this paper."""
        # A stamp says when and for whom a copy was downloaded.
        blocks = [block for block in document.blocks if block.kind != "other"] or document.blocks
        words = "".join(document.text[block.start : block.end] for block in blocks).split()
        digest = hashlib.sha256("".join(words).encode()).digest()
        if digest in self._sources:
            return self._sources[digest]
        self._sources[digest] = document.source
        return None
