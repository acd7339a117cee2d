"""Opening users' files: packed or not, in the usual encodings, and within limits."""

import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from typing import IO, Any

from nsqa.errors import NsqaError

DAMAGE = (BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
LONGEST_LINE = 20_000_000  # bytes
LARGEST_TEXT = 1_000_000_000
LARGEST_SETTINGS = 1_000_000
_UTF_8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]")  # accents, dashes and quotes


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """The file's content, unpacked from gzip, bzip2, xz, zstd or a zip of one file."""
    # Imported here, since the trainer runs without them.
    from compression import zstd
    from isal.isal_zlib import IsalError
    from xopen import xopen

    damage: Any = (IsalError, zstd.ZstdError, *DAMAGE)
    try:
        # Without its name, so that content decides: browsers unpack a .gz and leave the ending.
        with path.open("rb") as named, io.open(named.fileno(), "rb", closefd=False) as packed:  # noqa: UP020
            file: Any
            if packed.peek(4).startswith(b"PK\3\4"):
                with zipfile.ZipFile(packed) as archive, _only_file(archive, path) as file:
                    yield file
            else:
                with xopen(packed, "rb", threads=0) as file:
                    yield file
    except EOFError:
        raise NsqaError(f"{path} is cut off before its end. Download or copy it again.") from None
    except damage as error:
        raise NsqaError(f"{path} is damaged ({error}). Download or copy it again.") from None


def _only_file(archive: zipfile.ZipFile, path: Path) -> IO[bytes]:
    names = [name for name in archive.namelist() if not name.endswith("/") and "._" not in name]
    if "xl/workbook.xml" in names:
        raise NsqaError(f"{path} is an Excel workbook. Save it as CSV.")
    if len(names) != 1:
        raise NsqaError(f"{path} holds {len(names)} files. Unpack it and name the one you mean.")
    if archive.getinfo(names[0]).flag_bits & 1:
        raise NsqaError(f"{path} has a password. Unpack it and name the file.")
    return archive.open(names[0])


def read_lines(file: IO[bytes], name: Path | str, longest: int = LONGEST_LINE) -> Iterator[bytes]:
    """The file's lines. One that is too long is refused before the rest of it is read."""
    while line := file.readline(longest):
        if len(line) == longest:
            raise _too_long(name, longest)
        yield line


def read_whole(file: IO[bytes], name: Path | str, longest_line: int = LONGEST_LINE) -> bytes:
    """The rest of the file, within the limits for a line and for a text."""
    content, line = io.BytesIO(), 0
    while chunk := file.read(1 << 20):
        line = len(chunk) - chunk.rfind(b"\n") + (0 if b"\n" in chunk or b"\r" in chunk else line)
        if line > longest_line:
            raise _too_long(name, longest_line)
        if content.write(chunk) and content.tell() > LARGEST_TEXT:
            raise NsqaError(f"{name} holds over {LARGEST_TEXT:,} bytes. Split it.")
    return content.getvalue()


def _too_long(name: Path | str, longest: int) -> NsqaError:
    return NsqaError(f"{name} has a line of over {longest:,} bytes. Is it the right file?")


def decode(content: bytes, name: Path | str) -> str:
    """Text that was saved as UTF-8, UTF-16 or Windows-1252."""
    from bs4 import UnicodeDammit

    read = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "cp1252", "latin-1"])
    text = read.unicode_markup if content else ""  # it would log a complaint about no bytes
    if text is None or "\0" in text:
        raise NsqaError(f"{name} is not text. Save it as UTF-8 text and try again.")
    if read.original_encoding in ("cp1252", "latin-1") and _UTF_8_LETTER.search(content):
        raise NsqaError(f"{name} mixes UTF-8 with another encoding. Save all of it as UTF-8.")
    return text


def read_text(path: Path) -> str:
    """A text file, packed or not."""
    with open_bytes(path) as file:
        return decode(read_whole(file, path), path)


def read_settings_text(path: Path) -> str:
    """A small file of settings or rules. It needs none of the unpacking libraries."""
    with path.open("rb") as file:
        if len(content := file.read(LARGEST_SETTINGS + 1)) > LARGEST_SETTINGS:
            raise NsqaError(f"{path} has over {LARGEST_SETTINGS:,} bytes. Is it the right file?")
    return decode(content, path)


def parse_json(text: str, name: Path | str, first_line: int = 1) -> Any:
    """The JSON value in a text that begins at `first_line` of its file."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise NsqaError(
            f"{name}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}). "
            "Mend it there, or copy the file again if it was cut off."
        ) from None
    except (ValueError, RecursionError):
        raise too_intricate(name) from None


def too_intricate(name: Path | str) -> NsqaError:
    """The error for what Python's parsers refuse though its syntax is right."""
    return NsqaError(
        f"{name} is nested too deeply or has a number of thousands of digits. Is it the right file?"
    )
