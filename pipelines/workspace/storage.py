"""Writing things so that they appear whole or not at all."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path

from nsqa.errors import NsqaError


def fingerprint(*parts: object) -> str:
    """A short hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def file_checksum(path: Path) -> str:
    """The file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash64(text: str) -> int:
    """A hash that fits a signed 64-bit column."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _hidden(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name}.{ending}")


@contextmanager
def locked(path: Path, wait: float = 1) -> Iterator[None]:
    """Be the only writer of a file or folder. The lock goes with the process, however that ends."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(_hidden(path, "lock")).acquire(timeout=wait)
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
        for stale in set(path.parent.glob(f".{escape(path.name)}.partial-*")) - {partial}:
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


def write_json(path: Path, value: object) -> None:
    """Store a JSON value, whole or not at all."""
    with replacing(path) as partial:
        partial.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json[Value](path: Path, missing: Value) -> Value:
    """A JSON value that nsqa stored, of the same type as what stands for it while it is missing."""
    with suppress(ValueError, RecursionError):
        value = json.loads(path.read_bytes()) if path.exists() else missing
        if isinstance(value, type(missing)):
            return value
    raise NsqaError(f"{path} is damaged. Copy it again, or delete it.")
