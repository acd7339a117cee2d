"""A PDF's pages as they are shown: turned and cropped."""

import io
from contextlib import closing

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.pdf.glyphs import opened

TALLEST = 3  # times the width asked for; a longer page is drawn smaller


def page_sizes(content: bytes) -> list[tuple[float, float]]:
    """Each page's width and height, in points."""
    with opened(content) as document:
        return [document.get_page_size(number) for number in range(len(document))]


def page_picture(content: bytes, number: int, width: int) -> bytes:
    """A page, counted from 1, as a PNG of this many pixels across."""
    with opened(content) as document:
        if not 1 <= number <= len(document):
            raise NsqaError(f"There is no page {number}. The paper has {len(document)}.")
        with closing(document[number - 1]) as page:
            scale = width / max(page.get_width(), page.get_height() / TALLEST)
            with closing(page.render(scale)) as bitmap:
                picture = bitmap.to_pil().copy()
    picture.save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue()
