"""Writing things so that they appear whole or not at all."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path
from typing import Any

from nsqa.errors import NsqaError

FORMAT = 1
MANIFEST = "_manifest.json"  # Parquet readers skip names that begin with an underscore


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def hash64(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _hidden(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name}.{ending}")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Be the only writer of a file or folder. The lock goes with the process, however that ends."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(_hidden(path, "lock")).acquire(timeout=1)
    except Timeout:
        raise NsqaError(f"Another nsqa command is writing {path}. Wait for it to end.") from None
    with held:
        # What killed writers left. Only the lock's holder can know that none is at work.
        for leftover in [*path.parent.glob(f".{escape(path.name)}.tmp-*"), *path.glob(".*.tmp-*")]:
            leftover.unlink()
        yield


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file, this writer's own, that becomes `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # a pipe or device is written to, not replaced
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _hidden(path, f"tmp-{secrets.token_hex(4)}")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        try:
            partial.replace(path)
        except PermissionError:  # Windows replaces no file that is open
            raise NsqaError(f"Cannot replace {path}. Close the program that has it open.") from None
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path, job: str) -> Iterator[Path]:
    """A folder that becomes `path` if the block succeeds. It keeps what the same job left in it."""
    with locked(path):
        partial, old = _hidden(path, f"partial-{job}"), _hidden(path, "old")
        for stale in set(path.parent.glob(f".{path.name}.partial-*")) - {partial}:
            shutil.rmtree(stale)
        partial.mkdir(exist_ok=True)
        yield partial
        if path.exists():
            shutil.rmtree(old, ignore_errors=True)
            path.rename(old)
        partial.rename(path)
        shutil.rmtree(old, ignore_errors=True)


def current_folder(path: Path) -> Path:
    """Where a folder's content is: under its old name, if a writer died between two renames."""
    old = _hidden(path, "old")
    return old if not path.exists() and old.exists() else path


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path, missing: Any) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.exists() else missing
    except ValueError:
        raise NsqaError(f"{path} is damaged. Copy it again, or delete it.") from None


def write_manifest(path: Path, **fields: Any) -> dict[str, Any]:
    manifest = {"format": FORMAT, **fields}
    write_json(path, manifest)
    return manifest


def read_manifest(path: Path, mend: str) -> dict[str, Any]:
    return parse_manifest(path.read_bytes() if path.exists() else b"", path, mend)


def parse_manifest(content: bytes | str, path: Path, mend: str) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads(content)
        version = manifest["format"]
    except (ValueError, KeyError, TypeError):
        raise NsqaError(f"{path} is missing or damaged. {mend}") from None
    if version != FORMAT:
        raise NsqaError(f"{path} has format {version}, which needs a newer nsqa. Upgrade nsqa.")
    return manifest
