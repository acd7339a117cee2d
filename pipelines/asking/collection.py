"""A library with a matcher and a reader."""

from functools import cached_property, lru_cache

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.matcher import Matcher
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.answers import Answerer
from nsqa.pipelines.asking.paper_index import PaperIndex
from nsqa.pipelines.asking.records import ListedFile
from nsqa.pipelines.asking.search import Search
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.library import Library

PAPERS_HELD = 128


class Collection(Answerer):
    """Answers from a library as it was when it was read. `updated` gives today's."""

    def __init__(self, library: Library, matcher: Matcher, reader: Reader) -> None:
        super().__init__([], matcher, reader)
        self.library, self.skipped = library, library.skipped
        self._numbers = {library.sources[number]: number for number in library.originals}
        self._paper = lru_cache(PAPERS_HELD)(lambda at: PaperIndex(library.paper(at), matcher))

    def updated(self, matcher: Matcher | None = None) -> Collection:
        """The same with today's files, and any new matcher; itself, if nothing has changed."""
        library, matcher = self.library.updated(), matcher or self.matcher
        is_same = library is self.library and matcher is self.matcher
        return self if is_same else Collection(library, matcher, self.reader)

    def files(self) -> list[ListedFile]:
        """Every file, by its source."""
        listed = (
            ListedFile(
                source=source,
                title=None if entry.cause else entry.title,
                pages=entry.pages or None,
                digest=entry.digest or None,
                copy_of=self.library.copies.get(source),
                cause=entry.cause or None,
            )
            for source, entry in zip(self.library.sources, self.library.index.entries, strict=True)
        )
        return sorted(listed, key=lambda file: file["source"])

    def document(self, source: str) -> Document:
        """A paper's document. A copy gives that of its original."""
        return self._paper_at(source).document

    def only(self, source: str) -> Answerer:
        """An answerer for one paper. It shares what was prepared for earlier questions."""
        alone = Answerer([], self.matcher, self.reader)
        alone.papers = [self._paper_at(source)]
        return alone

    def _paper_at(self, source: str) -> PaperIndex:
        if (number := self._numbers.get(self.library.copies.get(source, source))) is None:
            raise NsqaError(f"The library has no paper {source[:200]!r}.")
        return self._paper(number)

    def _shares(self, question: str, count: int) -> dict[PaperIndex, int]:
        if len(originals := self.library.originals) == 1:
            return {self._paper(originals[0]): count}
        return {self._paper(at): n for at, n in self._best_owners(question, count).items()}

    @cached_property
    def _passages(self) -> tuple[Search, np.ndarray]:
        index = self.library.index
        owners = np.full(len(index.entries), -1)
        owners[self.library.originals] = self.library.originals
        return Search(index.postings), owners.repeat([entry.passages for entry in index.entries])
