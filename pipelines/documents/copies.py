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
        digest = hashlib.sha256("".join(document.text.split()).encode()).digest()
        if digest in self._sources:
            return self._sources[digest]
        self._sources[digest] = document.source
        return None
