"""Opening users' files: packed or not, and tables as spreadsheets save them."""

import csv
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from nsqa.errors import NsqaError

DAMAGE = (BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
SEPARATORS = "\t,;|"
TITLE_LINES = 30
FORMULA = r"^([=+@\-])"  # what makes a spreadsheet run a cell

Rows = Iterator[tuple[int, list[str]]]


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """The file's content, unpacked from gzip, bzip2, xz or a zip of one file."""
    # Imported here, since the trainer runs without them.
    from isal.isal_zlib import IsalError
    from xopen import xopen, zstd

    damage: Any = (IsalError, zstd.ZstdError, *DAMAGE)
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive, archive.open(_only_file(archive)) as file:
                yield file
        else:
            with xopen(path, "rb", threads=0) as file:
                yield file
    except EOFError:
        raise NsqaError(f"{path} is cut off before its end. Download or copy it again.") from None
    except damage as error:
        raise NsqaError(f"{path} is damaged ({error}). Download or copy it again.") from None
    except UnicodeDecodeError:
        raise _not_text(path) from None


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with open_bytes(path) as file:
        yield io.TextIOWrapper(file, encoding="utf-8-sig", newline="")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise _not_text(path) from None


def _not_text(path: Path) -> NsqaError:
    return NsqaError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.")


def _only_file(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and "._" not in name]
    if len(names) != 1:
        raise NsqaError(
            f"{archive.filename} holds {len(names)} files. Unpack it and name the one you mean."
        )
    if archive.getinfo(names[0]).flag_bits & 1:
        raise NsqaError(f"{archive.filename} has a password. Unpack it and name the file.")
    return names[0]


def read_table(file: IO[str], name: str, starts: Callable[[list[str]], bool]) -> Rows:
    """Numbered, non-empty rows, from the first that `starts` accepts; none if it accepts none.

    That row also settles the separator, and whatever stands above it is a title.
    """
    csv.field_size_limit(2**31 - 1)
    head = list(islice(file, TITLE_LINES))
    for skipped, line in enumerate(head):
        for separator in SEPARATORS:
            if starts(next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])):
                return _rows(chain(head[skipped:], file), name, separator, skipped)
    return iter(())


def _rows(lines: Iterator[str], name: str, separator: str, skipped: int) -> Rows:
    taken: list[str] = []
    noted = (taken.append(line) or line for line in lines)  # type: ignore[func-returns-value]
    # Strict, because an unclosed quote would otherwise swallow the rows below it.
    reader = csv.reader(noted, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = skipped + reader.line_num + 1
        taken.clear()
        try:
            row = next(reader, None)
        except csv.Error as error:
            if separator != "\t" or len(taken) > 1:
                raise NsqaError(
                    f"{name}, line {number}: broken quoting ({error}). "
                    "Put the cell in double quotes, and double each quote inside it."
                ) from None
            row = taken[0].rstrip("\r\n").split("\t")  # much TSV has no quoting at all
        if row is None:
            return
        if any(cell.strip() for cell in row):
            yield number, row
