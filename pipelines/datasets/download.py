"""Downloading one file, with resuming and a checksum."""

from pathlib import Path
from typing import NamedTuple

import requests

from nsqa.errors import NsqaError
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.workspace.storage import file_checksum, locked

TIMEOUTS = (10, 60)  # seconds to connect, and between bytes
ATTEMPTS = 4


class Download(NamedTuple):
    """A file to get."""

    url: str
    sha256: str
    by_hand: str  # the command that imports the file, with {} for it

    @property
    def name(self) -> str:
        """The file's own name."""
        return self.url.rpartition("/")[2]


def download(wanted: Download, folder: Path) -> Path:
    """The checked file in the folder, fetched unless it is already there."""
    target, part = folder / wanted.name, folder / f"{wanted.name}.part"
    with locked(target):
        if target.exists() and file_checksum(target) == wanted.sha256:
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
            if file_checksum(part) == wanted.sha256:
                part.with_suffix(".version").unlink(missing_ok=True)
                return part.replace(target)
            part.write_bytes(b"")
            if not before:  # otherwise the earlier part may have been the bad one
                break
    raise _failure(wanted, "its SHA-256 checksum is not the expected one")


def _continue(url: str, part: Path) -> None:
    # Ranges count the bytes as sent, so the server must not pack them.
    headers = {"Accept-Encoding": "identity"}
    version = part.with_suffix(".version")
    if have := part.stat().st_size:
        headers["Range"] = f"bytes={have}-"
        if version.exists() and (begun_with := version.read_text("latin-1")):
            headers["If-Range"] = begun_with  # a file that has changed since is sent whole
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUTS) as reply:
        if reply.status_code == requests.codes.range_not_satisfiable:
            return
        reply.raise_for_status()
        mode = "ab" if reply.status_code == requests.codes.partial_content else "wb"
        tag = reply.headers.get("ETag", "W/")  # If-Range takes no weak tag
        date = reply.headers.get("Last-Modified", "")
        version.write_text(date if tag.startswith("W/") else tag, "latin-1")
        size = int(reply.headers.get("Content-Length", 0)) or None
        with part.open(mode) as file, progress(part.stem, size) as advance:
            for chunk in reply.iter_content(1 << 16):
                advance(file.write(chunk))


def _failure(wanted: Download, cause: str) -> NsqaError:
    return NsqaError(
        f"Could not download {wanted.url} ({cause}). Run the command again to go on, or get the "
        f"file yourself and run `{wanted.by_hand.format(wanted.name)}`."
    )
