"""Manifests: the record of each stored thing's format, inputs and checksums."""

import json
from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import Any, NotRequired, TypedDict, Union, get_args, get_origin, get_type_hints
from typing import is_typeddict as is_record

from nsqa.errors import NsqaError
from nsqa.pipelines.workspace.storage import fingerprint, write_json

FORMAT = 1
MANIFEST = "_manifest.json"  # Parquet readers skip names that begin with an underscore


class Manifest(TypedDict):
    """What every manifest has."""

    format: int
    checksum: NotRequired[str]  # of its other keys


class GraphSummary(TypedDict):
    """As much of the graph's statistics as the trainer needs."""

    fingerprint: str
    terms: int
    edges: int


class VectorsManifest(Manifest):
    """A table of word vectors. Its fingerprint is also its checksum."""

    fingerprint: str
    source: str
    words: int
    rows: int
    size: int


class SplitManifest(Manifest):
    """An imported split. Its fingerprint is also its checksum; the lists hold ids by reason."""

    fingerprint: str
    source: str
    questions: int
    left_out: dict[str, list[str]]
    remarks: dict[str, list[str]]


class ShardsManifest(Manifest):
    """A split's shards. `data`, `graph` and `vectors` are the fingerprints of their inputs."""

    fingerprint: str
    data: str
    graph: str
    vectors: str | None
    words_version: int
    relations: list[str]
    variants: int
    dataset: str
    split: str
    shard_sizes: list[int]
    left_out: dict[str, int]
    questions: int
    links_per_question: dict[str, float]
    unlinked_words: dict[str, int]
    checksums: NotRequired[dict[str, int]]  # CRC-32 by file
    changed: NotRequired[int]  # questions, if they were brought up to date with a new graph


class RunManifest(Manifest):
    """A run. `data` is the fingerprint of the rows that it trains on."""

    settings: dict[str, object]
    data: str
    questions: int
    parameters: int
    abstains: bool
    length_shift: list[float]
    longest_answer: NotRequired[int]
    graph: NotRequired[str]
    frozen: NotRequired[str]  # for an adapter, the fingerprint of its encoder
    parent: NotRequired[str | None]  # the run whose weights it began with
    words_version: int
    relations: list[str]
    vectors: VectorsManifest | None
    rules: str
    unnamed: bool
    processes: int
    files: NotRequired[dict[str, str]]  # checksums of those that never change


def write_manifest(path: Path, manifest: Mapping[str, object]) -> None:
    """Store a manifest with its checksum."""
    write_json(path, {**manifest, "checksum": fingerprint(manifest)})


def read_manifest[Kind](kind: type[Kind], path: Path, mend: str) -> Kind:
    """The manifest in a file. `mend` says what to do if it is damaged."""
    return parse_manifest(kind, path.read_bytes() if path.exists() else b"", path, mend)


def parse_manifest[Kind](kind: type[Kind], content: bytes, path: Path, mend: str) -> Kind:
    """A manifest, checked against its version, its checksum and its record's types."""
    damaged = NsqaError(f"{path} is missing or damaged. {mend}")
    try:
        manifest = json.loads(content)
        is_newer = manifest["format"] > FORMAT
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged from None
    if is_newer:
        raise NsqaError(f"{path} has format {manifest['format']}, which needs a newer nsqa.")
    checksum = manifest.pop("checksum", None)
    if checksum not in (None, fingerprint(manifest)) or not fits(manifest, kind):
        raise damaged
    checked: Kind = manifest
    return checked


def fits(value: Any, kind: Any) -> bool:
    """Whether a JSON value is of a type. The trainer's machine has no pydantic to say so."""
    origin, parts = get_origin(kind), get_args(kind)
    if is_record(kind):
        hints = get_type_hints(kind)
        has_keys = isinstance(value, dict) and kind.__required_keys__ <= value.keys()
        return has_keys and all(fits(value[key], hints[key]) for key in hints.keys() & value)
    if origin in (Union, UnionType):
        return any(fits(value, part) for part in parts)
    if origin:
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(fits(item, parts[-1]) for item in items)
    return isinstance(value, int | float if kind is float else kind)
