"""A page's glyphs turned upright, and joined into runs: words in one font that stand together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nsqa.pipelines.documents.pdf.accents import place_accents
from nsqa.pipelines.documents.pdf.fonts import SYMBOL_FONTS, meaning
from nsqa.pipelines.documents.pdf.glyphs import Glyphs

CELL_GAP = 0.75  # in font sizes: wider than a space between words
SLANT = 0.08  # in quarter turns: a scan may be askew by this much, a watermark is by more
SIDEWAYS = 200  # so many turned glyphs are a table or a text, not labels or a stamp


class Run(NamedTuple):
    """Text on one baseline, in points from the top left of the upright page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: str
    is_spaced: bool  # a space was drawn before it
    is_inset: bool
    drawn: int


class Sheet(NamedTuple):
    """What reads in one direction on a page."""

    page: int
    width: float
    height: float
    turns: int  # anticlockwise quarter turns from upright to how the page is shown


def turned[X: (float, np.ndarray)](box: tuple[X, X, X, X], turns: int) -> tuple[X, X, X, X]:
    """A box in fractions of the page, after anticlockwise quarter turns of the page."""
    left, top, right, bottom = box
    for _ in range(turns % 4):
        left, top, right, bottom = top, 1 - right, bottom, 1 - left
    return left, top, right, bottom


def page_runs(glyphs: Glyphs, page: int) -> Iterator[tuple[Sheet, list[Run]]]:
    """The runs of the page's main direction, and of any other that holds much text."""
    turns = np.rint(glyphs.angles)
    directions = np.where(abs(glyphs.angles - turns) < SLANT, turns % 4, 4).astype(int)
    directions = directions[glyphs.owners]
    left, top, right, bottom = glyphs.boxes.T
    is_shown = (right >= 0) & (left <= glyphs.width) & (bottom >= 0) & (top <= glyphs.height)
    counts = np.bincount(directions[is_shown], minlength=5)[:4].tolist()
    for direction, count in enumerate(counts):
        if count and count >= min(max(counts), SIDEWAYS):
            width, height = (glyphs.width, glyphs.height)[:: -1 if direction % 2 else 1]
            sheet = Sheet(page, width, height, direction - glyphs.rotation)
            chosen = np.flatnonzero(is_shown & (directions == direction))
            yield sheet, _runs(glyphs, chosen, direction, sheet)


def _runs(glyphs: Glyphs, chosen: np.ndarray, direction: int, sheet: Sheet) -> list[Run]:
    scale = (glyphs.width, glyphs.height)
    left, top, right, bottom = (glyphs.boxes[chosen] / (scale * 2)).T
    left, _, right, _ = turned((left, top, right, bottom), -direction)
    left, right = left * sheet.width, right * sheet.width
    x, y = (glyphs.origins / scale).T
    places, owners = glyphs.places[chosen], glyphs.owners[chosen]
    y = turned((x, y, x, y), -direction)[1][owners] * sheet.height
    sizes = glyphs.sizes[owners]
    if (is_unscaled := 3 * sizes < right - left).any():  # as bitmap fonts are
        sizes = np.where(sizes < 2, 2 * np.median((right - left)[is_unscaled]), sizes)

    codes = glyphs.codes.copy()
    if (kept := place_accents(codes, places, left, right, y, sizes)) is not None:
        places, owners, left, right, y, sizes = (
            values[kept] for values in (places, owners, left, right, y, sizes)
        )
    spaces = np.cumsum(codes <= ord(" "))[places]
    gaps = np.where(spaces[1:] > spaces[:-1], left[1:] - right[:-1], 0)
    is_break = (owners[1:] != owners[:-1]) | (abs(gaps) > CELL_GAP * sizes[1:]) & (
        (gaps > 0) | (left[1:] < left[:-1] - sizes[1:])
    )
    firsts = np.flatnonzero(np.concatenate([[True], is_break]))
    starts, ends = places[firsts], np.append(places[firsts[1:] - 1], places[-1]) + 1
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    columns = (
        [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)],
        np.minimum.reduceat(left, firsts).tolist(),
        np.maximum.reduceat(right, firsts).tolist(),
        y[firsts].tolist(),
        np.maximum(sizes[firsts].round(1), 0.1).tolist(),
        [glyphs.fonts[owner] for owner in owners[firsts].tolist()],
        (codes[starts - 1] == ord(" ")).tolist(),
        glyphs.are_inset[owners[firsts]].tolist(),
        starts.tolist(),
    )
    runs = map(Run._make, zip(*columns, strict=True))
    return [_symbols(run) if run.font in SYMBOL_FONTS else run for run in runs]


def _symbols(run: Run) -> Run:
    """Large operators and roots hang from their baseline, which is above the line's."""
    text = meaning(run.text, run.font)
    hangs = run.font == "CMEX" or text == "√"
    return Run(text, run.left, run.right, run.y + 0.8 * run.size * hangs, *run[4:])
