"""A library with a matcher and a reader."""

from nsqa.errors import NsqaError
from nsqa.kg.matcher import Matcher
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.answers import Answerer
from nsqa.pipelines.asking.records import ListedFile
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.library import Library


class Collection(Answerer):
    """Answers from a library as it was when it was read. `updated` gives today's."""

    def __init__(self, library: Library, matcher: Matcher, reader: Reader) -> None:
        super().__init__(library.papers, matcher, reader)
        self.library, self.skipped = library, library.skipped
        self._numbers = {paper.document.source: at for at, paper in enumerate(library.papers)}

    def updated(self, matcher: Matcher | None = None) -> Collection:
        """The same with today's files, and any new matcher; itself, if nothing has changed."""
        library, matcher = self.library.updated(), matcher or self.matcher
        is_same = library is self.library and matcher is self.matcher
        return self if is_same else Collection(library, matcher, self.reader)

    def files(self) -> list[ListedFile]:
        """Every file, by its source."""
        listed = [
            ListedFile(
                source=source, title=None, pages=None, digest=None, copy_of=None, cause=cause
            )
            for source, cause in self.skipped.items()
        ]
        for source in (*self._numbers, *self.library.copies):
            document = self.document(source)
            listed.append(
                ListedFile(
                    source=source,
                    title=document.title,
                    pages=document.page(len(document.text) - 1),
                    digest=self.library.digests[source],
                    copy_of=self.library.copies.get(source),
                    cause=None,
                )
            )
        return sorted(listed, key=lambda file: file["source"])

    def document(self, source: str) -> Document:
        """A paper's document. A copy gives that of its original."""
        return self.library.papers[self._number(source)].document

    def only(self, source: str) -> Answerer:
        """An answerer for one paper. It shares what was prepared for earlier questions."""
        alone = Answerer([], self.matcher, self.reader)
        alone.papers = [self.papers[self._number(source)]]
        return alone

    def _number(self, source: str) -> int:
        if (number := self._numbers.get(self.library.copies.get(source, source))) is None:
            raise NsqaError(f"The library has no paper {source[:200]!r}.")
        return number
