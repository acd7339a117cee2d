"""What a font's name tells: its weight, its slant, and what TeX's symbol fonts mean."""

import re
from collections.abc import Mapping
from functools import lru_cache

_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|(?-i:BX|CMB\d|[.\-]S?B[dI]?$|TBI?$)", re.I)
_ITALIC = re.compile(r"ital|obli|(?-i:TI\d|[.\-]B?It?$)", re.I)
_DESIGN_SIZE = re.compile(r"\d{1,4}(?=$|-)")
_BETWEEN_LETTERS = re.compile(r"(?<=[A-Za-z]) (?=[A-Za-z])")
_LARGE_SYMBOLS = re.compile(r"CMEX|MathExtension|txex|pxex", re.I)

# Without a table of their letters, these fonts give the place of a glyph for its character.
SYMBOL_FONTS: dict[str, Mapping[int, int | None]] = {
    "CMEX": str.maketrans("PXQYRZS[T\\pqrs", "∑∑∏∏∫∫∪∪∩∩√√√√", "|{z}"),
    "CMSY": str.maketrans("0fghijkp128?", "′{}⟨⟩|‖√∞∈∀⊥"),
    "MSAM": str.maketrans("X", "✓"),
    "CMMI": str.maketrans("`?@", "ℓ⋆∂", "~"),
}


@lru_cache(maxsize=1024)
def is_bold(font: str) -> bool:
    """Whether a font is bold."""
    return bool(_BOLD.search(font))


def is_italic(font: str) -> bool:
    """Whether a font is italic."""
    return bool(_ITALIC.search(font))


@lru_cache(maxsize=1024)
def face(name: str) -> str:
    """A font's name without the tag of its subset, or the size that it was designed for."""
    name = name.rpartition("+")[2]
    if _LARGE_SYMBOLS.search(name):
        return "CMEX"
    return _DESIGN_SIZE.sub("", name) if name.startswith(("CM", "LM", "SF", "MS")) else name


def meaning(text: str, font: str) -> str:
    """What these characters stand for in a font of mathematical symbols."""
    if font == "CMMI":  # PDFium takes the room after a slanted letter for a space
        text = _BETWEEN_LETTERS.sub("", text)
    return text.translate(SYMBOL_FONTS[font])
