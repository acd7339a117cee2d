"""Papers that callers send. The latest stay in memory, for further questions and their pages."""

import hashlib
from collections import OrderedDict
from threading import Lock

from nsqa.errors import NsqaError
from nsqa.files import decode
from nsqa.kg.matcher import Matcher
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.answers import Answerer
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.library import Paper, parse_paper, text_paper
from nsqa.pipelines.documents.passages import cut_passages
from nsqa.pipelines.serving.messages import LONGEST_PAPER

MOST_HELD = 32
HELD_BYTES = 200_000_000
BYTES_A_CHARACTER = 20  # for its passages, boxes and index


class Upload:
    """A paper that was sent."""

    def __init__(self, document: Document, content: bytes = b"") -> None:
        if len(document.text) > LONGEST_PAPER:
            raise NsqaError(f"it has over {LONGEST_PAPER:,} characters. Split it.")
        if not (passages := cut_passages(document)):
            raise NsqaError("it holds nothing but references.")
        self.document, self._passages, self._content = document, passages, content
        self.size = len(content) + BYTES_A_CHARACTER * len(document.text)
        self._answerer: Answerer | None = None

    def content(self) -> bytes:
        """The file."""
        return self._content

    def answerer(self, matcher: Matcher, reader: Reader) -> Answerer:
        """What earlier questions prepared, while the graph is the same."""
        if not self._answerer or self._answerer.matcher is not matcher:
            self._answerer = Answerer([Paper(self.document, self._passages)], matcher, reader)
        return self._answerer


class Uploads:
    """Each upload by its id, which only somebody who has the file can know."""

    def __init__(self) -> None:
        self._held: OrderedDict[str, Upload] = OrderedDict()
        self._changing = Lock()

    def add(self, content: bytes, name: str, is_text: bool) -> str:
        """Read and hold a file, and give its id."""
        key = hashlib.sha256(f"{name!r} {is_text} ".encode() + content).hexdigest()[:32]
        try:
            upload = self.get(key) or Upload(_document(content, name, is_text), content)
        except NsqaError as error:
            raise NsqaError(f"{name} cannot be read: {error}") from None
        with self._changing:
            held = self._held
            held[key] = upload
            while len(held) > MOST_HELD or sum(one.size for one in held.values()) > HELD_BYTES:
                held.popitem(last=False)
        return key

    def get(self, key: str) -> Upload | None:
        """The upload, if it is still held."""
        with self._changing:
            if key in self._held:
                self._held.move_to_end(key)
            return self._held.get(key)


def _document(content: bytes, name: str, is_text: bool) -> Document:
    return text_paper(decode(content, "it"), name) if is_text else parse_paper(content, name)
