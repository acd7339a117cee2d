"""Finding the papers in files and folders."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from nsqa.pipelines.documents.formats import SUFFIXES

_UNSEEN = (".", "~$", "__MACOSX")  # hidden files, Word's locks and what macOS adds to archives


def paper_files(paths: Iterable[Path], tell: Callable[[str], None]) -> list[Path]:
    """The files named, and the papers in the folders named. Each folder is entered once."""
    files: list[Path] = []
    entered: set[Path] = set()
    for path in paths:
        if str(path) == "-" or not path.is_dir():
            files.append(path)
            continue
        found = sorted(_walk(path, entered), key=lambda file: file.parts)
        # What cannot be opened stays in, so that it is named with the cause.
        others = {f for f in found if f.suffix.lower() not in SUFFIXES and f.is_file()}
        if endings := sorted({file.suffix.lower() for file in others} - {""}):
            tell(
                f"Not reading the {', '.join(endings)} files in {path}. "
                "Save papers as PDF, DOCX, HTML or text."
            )
        files += [file for file in found if file not in others]
    return list(dict.fromkeys(files))


def _walk(top: Path, entered: set[Path]) -> Iterator[Path]:
    """Files, broken links and the folders that cannot be listed."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        if (real := folder.resolve()) in entered:
            continue
        entered.add(real)
        try:
            entries = [entry for entry in folder.iterdir() if not entry.name.startswith(_UNSEEN)]
        except OSError:
            yield folder
            continue
        # Links come last, so that a paper goes by its own path where it has one.
        inner = sorted((entry for entry in entries if entry.is_dir()), reverse=True)
        waiting[:0] = [entry for entry in inner if entry.is_symlink()]
        waiting += [entry for entry in inner if not entry.is_symlink()]
        yield from (entry for entry in entries if entry.is_file() or not entry.exists())
