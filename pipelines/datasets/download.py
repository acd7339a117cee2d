"""Downloading one file, with resuming and a checksum."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import requests

from nsqa.errors import NsqaError
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.workspace.storage import locked

TIMEOUTS = (10, 60)  # seconds to connect, and between bytes
ATTEMPTS = 4


class Download(NamedTuple):
    url: str
    sha256: str | None
    by_hand: str  # the command that imports the file, with {} for it

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def download(wanted: Download, folder: Path) -> Path:
    target, part = folder / wanted.name, folder / f"{wanted.name}.part"
    with locked(target):
        if target.exists() and _is_right(target, wanted):
            return target
        notice(f"Downloading {wanted.url}")
        part.touch()
        for attempt in range(1, ATTEMPTS + 1):
            before = part.stat().st_size
            try:
                _continue(wanted.url, part)
            except requests.RequestException as error:
                # Another attempt is worth it only while they bring something.
                if attempt == ATTEMPTS or part.stat().st_size == before:
                    is_status = isinstance(error, requests.HTTPError)
                    cause = (
                        str(error).partition(" for url")[0] if is_status else type(error).__name__
                    )
                    raise _failure(wanted, cause) from None
                continue
            if _is_right(part, wanted):
                return part.replace(target)
            part.write_bytes(b"")
            if not before:  # otherwise the earlier part may have been the bad one
                break
    raise _failure(wanted, "its SHA-256 checksum is not the expected one")


def _is_right(path: Path, wanted: Download) -> bool:
    with path.open("rb") as file:
        return not wanted.sha256 or hashlib.file_digest(file, "sha256").hexdigest() == wanted.sha256


def _continue(url: str, part: Path) -> None:
    # Ranges count the bytes as sent, so the server must not pack them.
    headers = {"Accept-Encoding": "identity"}
    if have := part.stat().st_size:
        headers["Range"] = f"bytes={have}-"
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUTS) as reply:
        if reply.status_code == requests.codes.range_not_satisfiable:
            return
        reply.raise_for_status()
        mode = "ab" if reply.status_code == requests.codes.partial_content else "wb"
        size = int(reply.headers.get("Content-Length", 0)) or None
        with part.open(mode) as file, progress(part.stem, size) as advance:
            for chunk in reply.iter_content(1 << 16):
                advance(file.write(chunk))


def _failure(wanted: Download, cause: str) -> NsqaError:
    return NsqaError(
        f"Could not download {wanted.url} ({cause}). Run the command again to go on, or get the "
        f"file yourself and run `{wanted.by_hand.format(wanted.name)}`."
    )
