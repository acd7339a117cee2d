"""What reading asks of PDFium: a page's characters, their boxes and their fonts, as arrays."""

import ctypes
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import repeat
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.outline import check_length
from nsqa.pipelines.documents.pdf.accents import IS_ACCENT
from nsqa.pipelines.documents.pdf.fonts import face

MOST_PAGES = 5000
MOST_GLYPHS = 200_000  # of a page; dense print has a tenth of it
STAMP = 400  # characters, at most, that an archive prints on a scan
_PDFIUM = Lock()  # it is not thread-safe


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Callable[..., Any]:
    """The function without ctypes' conversion of arguments, which takes most of a call's time."""
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_BOX = _unchecked(raw.FPDFText_GetLooseCharBox)
_CODE = _unchecked(raw.FPDFText_GetUnicode)
_MATRIX = _unchecked(raw.FPDFText_GetMatrix)
_SIZE = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
_OWNER = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_size_t)
_FONT = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_size_t)
_FONT_NAME = _unchecked(raw.FPDFFont_GetBaseFontName, ctypes.c_size_t)
_OBJECT = _unchecked(raw.FPDFPage_GetObject, ctypes.c_size_t)


class Glyphs(NamedTuple):
    """A page's characters in the order of drawing. One text object is in one font on one line."""

    codes: np.ndarray  # of all characters, white space too
    places: np.ndarray  # [G] where in `codes` the glyphs are: all, or the ends of each word
    boxes: np.ndarray  # [G, 4] left, top, right, bottom, in points from the top left
    owners: np.ndarray  # [G] the number of each one's text object
    origins: np.ndarray  # [O, 2]
    angles: np.ndarray  # [O] anticlockwise, in quarter turns
    sizes: np.ndarray  # [O]
    fonts: list[str]  # [O]
    are_inset: np.ndarray  # [O] in a drawing that was placed on the page, as figures are
    width: float
    height: float
    rotation: int  # clockwise quarter turns with which the page is shown
    visible: int  # characters
    is_picture: bool  # little text, on images that cover the page


@contextmanager
def opened(content: bytes) -> Iterator[Any]:
    """A PDF, with PDFium kept from other threads until it is closed."""
    try:
        with _PDFIUM, pdfium.PdfDocument(content) as document:
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise NsqaError("it is encrypted. Save a copy without the password.") from None
        raise NsqaError("it is damaged or no PDF. Download or copy it again.") from None


def read_glyphs(content: bytes) -> Generator[Glyphs]:
    """Each page's characters."""
    with opened(content) as document:
        if len(document) > MOST_PAGES:
            raise NsqaError(f"it has over {MOST_PAGES:,} pages. Split it.")
        characters, slots = 0, _Slots()
        for page in document:
            with closing(page):
                text = page.get_textpage()
                check_length(characters := characters + text.count_chars())
                yield _glyphs(page, text, slots)


class _Slots:
    """Rows that PDFium writes its answers to. Their pointers are made once for all pages."""

    def __init__(self) -> None:
        self._floats = (ctypes.c_float * 6 * 8192)()
        self._pointers: list[Any] = []

    def ask(self, function: Callable[..., Any], text: Any, places: list[int]) -> np.ndarray:
        """Six numbers for each of these characters."""
        answers = np.empty((len(places), 6))
        for first in range(0, len(places), len(self._floats)):
            batch = places[first : first + len(self._floats)]
            missing = range(len(self._pointers), len(batch))
            self._pointers += [ctypes.byref(self._floats, 24 * row) for row in missing]
            list(map(function, repeat(text), batch, self._pointers))
            rows = np.frombuffer(self._floats, np.float32).reshape(-1, 6)
            answers[first : first + len(batch)] = rows[: len(batch)]
        return np.nan_to_num(answers, copy=False)


def _glyphs(page: Any, text: Any, slots: _Slots) -> Glyphs:
    handle = ctypes.byref(text.raw.contents)
    codes = _codes(text, handle)
    is_visible = (codes != 32) & (codes != 10) & (codes != 13) & (codes != 160)
    places, addresses = _telling(codes, is_visible, handle)
    asked = places.tolist()
    left, bottom, right, top = page.get_bbox()
    boxes = slots.ask(_BOX, handle, asked)[:, :4] * (1, -1, 1, -1) + (-left, top, -left, top)

    is_first = np.ones(len(asked), bool)
    is_first[1:] = addresses[1:] != addresses[:-1]
    firsts, objects = places[is_first].tolist(), addresses[is_first].tolist()
    a, b, c, d, x, y = slots.ask(_MATRIX, handle, firsts).T
    sizes = np.fromiter(map(_SIZE, repeat(handle), firsts), float, len(firsts))
    numbers = range(raw.FPDFPage_CountObjects(page))
    on_page = set(map(_OBJECT, repeat(ctypes.byref(page.raw.contents)), numbers))
    return Glyphs(
        codes,
        places,
        boxes,
        is_first.cumsum() - 1,
        np.column_stack([x - left, top - y]),
        np.arctan2(b * sizes, a * sizes) / (np.pi / 2),
        abs(sizes * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9),
        _fonts(objects),
        np.array([address not in on_page for address in objects], bool),
        max(right - left, 1),
        max(top - bottom, 1),
        page.get_rotation() // 90,
        count := int(is_visible.sum()),
        count < STAMP and _is_covered(page),
    )


def _telling(codes: np.ndarray, is_visible: np.ndarray, handle: Any) -> tuple[np.ndarray, ...]:
    """The glyphs whose boxes matter, and their text objects. Of most words, only the ends do."""
    addresses = np.zeros(len(codes), np.uint64)

    def look_up(is_wanted: np.ndarray) -> None:
        places = np.flatnonzero(is_wanted).tolist()
        addresses[is_wanted] = np.fromiter(map(_OWNER, repeat(handle), places), np.uint64)

    padded = np.concatenate([[False], is_visible, [False]])
    is_first, is_last = is_visible & ~padded[:-2], is_visible & ~padded[2:]
    look_up(is_end := is_first | is_last)
    is_mixed = np.append(addresses[is_first] != addresses[is_last], False)
    if IS_ACCENT.take(codes, mode="clip").any():  # its letter could be any
        is_mixed[:] = True
    look_up(is_inner := is_visible & ~is_end & is_mixed[is_first.cumsum() - 1])
    return np.flatnonzero(is_end | is_inner), addresses[is_end | is_inner]


def _codes(text: Any, handle: Any) -> np.ndarray:
    if (count := text.count_chars()) > MOST_GLYPHS:
        raise NsqaError(f"it has a page of over {MOST_GLYPHS:,} characters. Leave that page out.")
    units = (ctypes.c_ushort * (2 * count + 1))()
    if raw.FPDFText_GetText(text, 0, count, units) == count + 1:
        return np.frombuffer(units, np.uint16, count).astype(np.uint32)
    # The text lacks some characters, so its offsets are not theirs.
    codes = np.fromiter(map(_CODE, repeat(handle), range(count)), np.int64, count)
    return np.where((codes < 0) | (codes > 0x10FFFF), 0, codes).astype(np.uint32)


def _fonts(objects: Iterable[int]) -> list[str]:
    fonts = list(map(_FONT, map(ctypes.c_void_p, objects)))
    names = {}
    for font in set(fonts):
        name = ctypes.create_string_buffer(256)
        _FONT_NAME(ctypes.c_void_p(font), name, ctypes.c_size_t(len(name)))
        names[font] = face(name.value.decode("latin-1"))
    return [names[font] for font in fonts]


def _is_covered(page: Any) -> bool:
    images = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3)
    area = 0.0
    for image in images:
        left, bottom, right, top = image.get_bounds()
        area += (right - left) * (top - bottom)
    return bool(area > 0.35 * page.get_width() * page.get_height())
