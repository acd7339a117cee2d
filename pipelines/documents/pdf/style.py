"""How a paper sets its running text."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from nsqa.pipelines.documents.pdf.lines import Line

ALIKE = 0.06  # sizes that differ by less than this share are the same


class Body(NamedTuple):
    """The size, font and line spacing of most of the text."""

    size: float
    font: str
    spacing: float  # from baseline to baseline, in font sizes


def is_alike(size: float, other: float) -> bool:
    """Whether two font sizes are the same to the eye."""
    return abs(size - other) <= ALIKE * other


def body_of(sheets: list[list[Line]]) -> Body:
    """The style of the running text, from the paper's long lines."""
    styles: Counter[tuple[float, str]] = Counter()
    for number, lines in enumerate(sheets):
        # A long bibliography or appendix in small print must not outvote the text.
        weight = 3 if 2 * number < len(sheets) else 1
        for line in lines:
            is_text = len(line.text) > 30 and line.gap < 1.5
            styles[line.size, line.font] += weight * len(line.text) * (20 if is_text else 1)
    size, font = max(styles, key=styles.__getitem__, default=(10, ""))
    steps: Counter[float] = Counter()
    for lines in sheets:
        own = [line for line in lines if line.size == size]
        own.sort(key=lambda line: line.left > 0.45 * line.sheet.width)
        steps.update(round((below.y - above.y) / size, 1) for above, below in pairwise(own))
    usual = [step for step, _ in steps.most_common() if 0.9 <= step <= 3]
    # Where paragraphs are short, the step between them may be the commonest.
    spacing = min((step for step in usual if 2 * steps[step] >= steps[usual[0]]), default=1.2)
    return Body(size, font, spacing)
