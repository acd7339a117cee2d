"""Accents that TeX draws as glyphs of their own, put on their letters."""

import unicodedata

import numpy as np

_ACCENTS = dict(
    zip(
        map(ord, "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛"),
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
IS_ACCENT = np.isin(np.arange(max(_ACCENTS) + 2), list(_ACCENTS))
_UNDOTTED = {"ı": "i", "ȷ": "j"}
_DROPPED = 0


def place_accents(
    codes: np.ndarray,
    places: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    y: np.ndarray,
    sizes: np.ndarray,
) -> np.ndarray | None:
    """Put accents on their letters in `codes`. Gives the glyphs that remain, if there were any."""
    is_accent = IS_ACCENT.take(codes[places], mode="clip")
    if not is_accent.any():
        return None
    kept = np.ones(len(places), bool)
    for accent in np.flatnonzero(is_accent).tolist():
        near = slice(max(accent - 200, 0), accent + 200)  # PDFium may move it to the line's end
        middle = (left[accent] + right[accent]) / 2
        is_under = (left[near] < middle) & (middle < right[near]) & ~is_accent[near]
        is_under &= abs(y[near] - y[accent]) < 0.5 * sizes[accent]
        for under in np.flatnonzero(is_under)[:1] + near.start:
            letter, mark = chr(codes[places[under]]), _ACCENTS[codes[places[accent]]]
            accented = unicodedata.normalize("NFC", _UNDOTTED.get(letter, letter) + mark)
            if len(accented) == 1:
                codes[places[under]], codes[places[accent]] = ord(accented), _DROPPED
                kept[accent] = False
                _close_up(codes, places, accent, left, right, sizes[accent])
    return kept


def _close_up(
    codes: np.ndarray,
    places: np.ndarray,
    accent: int,
    left: np.ndarray,
    right: np.ndarray,
    size: float,
) -> None:
    """Drop the spaces that PDFium guessed around an accent inside a word."""
    if 0 < accent < len(places) - 1 and left[accent + 1] - right[accent - 1] < 0.15 * size:
        codes[places[accent - 1] + 1 : places[accent + 1]] = _DROPPED
