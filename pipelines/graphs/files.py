"""From a file that the user names to the sources in it."""

import re
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.files import open_bytes
from nsqa.kg.sources.conceptnet import is_dump, read_conceptnet
from nsqa.kg.sources.glossary import read_glossary
from nsqa.kg.sources.ontologies.reading import is_ontology, is_readable, read_ontology
from nsqa.kg.sources.source import Source
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.workspace.storage import file_checksum

OPENING = 1 << 16  # bytes that tell a dump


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
    """The sources in an export, or else the file as a glossary."""
    return _exported(path) or [_glossary(path)]


def file_sources(path: Path) -> list[Source]:
    """The sources in any file that can be added, told by its content."""
    if path.is_dir() or _is_zipped_wordnet(path):
        return [wordnet_source(path)]
    if not path.is_file():
        raise NsqaError(f"{path} is a pipe, and its format cannot be told. Save it as a file.")
    with open_bytes(path) as file:
        opening = file.read(OPENING)
    if opening.startswith(b"%PDF-"):
        raise NsqaError(f"{path} is a paper. Run `nsqa kg learn {path}`.")
    if is_dump(opening):
        return [dump_source(path)]
    if not is_readable(path) and (sources := _exported(path)):
        return sources
    if is_ontology(path):
        name = Path(re.sub(r"\.(gz|bz2|xz|zst|zip)$", "", path.name)).stem
        return [_traced(path, _read_ontology).named(_text(name))]
    return [_glossary(path)]


def _exported(path: Path) -> list[Source] | None:
    from nsqa.kg.sources.exported import read_export  # Parquet's library is slow to import

    return read_export(path)


def _glossary(path: Path) -> Source:
    return _traced(path, read_glossary).named(_text(path.name))


def _read_ontology(path: Path) -> Source:
    return Source.of("ontology", *read_ontology(path))


def _is_zipped_wordnet(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return any(name.endswith("data.noun") for name in archive.namelist())
    return False


def _traced(path: Path, read: Callable[[Path], Source]) -> Source:
    """The file's source, with the file's place and hash. Hashing runs beside the reading."""
    with ThreadPoolExecutor(1) as pool:
        # A folder has no hash, and a pipe can be read only once.
        digest = pool.submit(lambda: file_checksum(path) if path.is_file() else None)
        source = read(path)
        source.origin.update({"file": _text(str(path.resolve())), "sha256": digest.result()})
    return source


def _text(name: str) -> str:
    """A file's name need not be UTF-8, but what is stored must be."""
    return name.encode(errors="replace").decode()
