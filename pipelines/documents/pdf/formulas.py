"""A displayed formula's pieces on one line."""

from dataclasses import replace
from operator import attrgetter

from nsqa.pipelines.documents.pdf.lines import Line
from nsqa.pipelines.documents.pdf.style import is_alike


def as_written(lines: list[Line]) -> list[Line]:
    """The pieces in the order of drawing, which is that of writing, with fractions as `a / b`."""
    lines = sorted(lines, key=attrgetter("drawn"))
    if not any("=" in line.text for line in lines):
        return lines
    for at in range(1, len(lines) - 1):
        before, upper, lower = lines[at - 1 : at + 2]
        is_centred = abs(upper.left + upper.right - lower.left - lower.right) < upper.size / 2
        if upper.y < before.y < lower.y and is_centred and is_alike(upper.size, lower.size):
            lines[at] = replace(upper, text=f"{_grouped(upper.text)} /")
            lines[at + 1] = replace(lower, text=_grouped(lower.text))
    return lines


def _grouped(term: str) -> str:
    return f"({term})" if " " in term else term
