"""From a file that the user names to the sources in it."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nsqa.kg.sources.conceptnet import read_conceptnet
from nsqa.kg.sources.glossary import read_glossary
from nsqa.kg.sources.source import Source
from nsqa.pipelines.terminal import notice, progress


def dump_source(path: Path, relations: Sequence[str] = ()) -> Source:
    """A ConceptNet dump, with these further relations."""
    names = [name for listed in relations for name in listed.replace(",", " ").split()]
    with progress(f"Reading {path.name}") as advance:
        return _traced(path, lambda path: read_conceptnet(path, names, advance))


def wordnet_source(path: Path) -> Source:
    """WordNet's folder or zip."""
    from nsqa.kg.sources.wordnet import read_wordnet

    notice("Reading WordNet")
    return _traced(path, read_wordnet)


def table_sources(path: Path) -> list[Source]:
    """A glossary."""
    return [_traced(path, read_glossary).named(_text(path.name))]


def _traced(path: Path, read: Callable[[Path], Source]) -> Source:
    """The file's source, with the file's place and hash. Hashing runs beside the reading."""
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(_sha256, path)
        source = read(path)
        source.origin.update({"file": _text(str(path.resolve())), "sha256": digest.result()})
    return source


def _sha256(path: Path) -> str | None:
    if not path.is_file():  # a folder, or a pipe, which can be read only once
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _text(name: str) -> str:
    """A file's name need not be UTF-8, but what is stored must be."""
    return name.encode(errors="replace").decode()
