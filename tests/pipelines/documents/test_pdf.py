"""Small PDFs, drawn line by line in Courier, whose letters are 0.6 of the size wide."""

import string
import textwrap

import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.library import parse_paper, read_library, read_paper
from nsqa.pipelines.documents.pdf import glyphs

FIRST = (
    "The hives stood in a row along the south wall of the orchard, where the morning sun reached "
    "them early, and each of them was weighed at dawn on a platform scale."
)
SECOND = (
    "Foragers were counted at the entrance for ten minutes in every hour, and the pollen that "
    "they carried was sorted by colour before it was dried in a low oven overnight."
)
THIRD = (
    "Rain kept the bees at home on nine days, which we left out of the totals, although the "
    "scales went on recording and showed a small loss on every one of those days."
)
FONTS = ("Courier", "Courier-Bold", "Courier-Oblique")
SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"


def pdf(*pages, rotate=0, form=""):
    fonts = "".join(
        f"/F{n} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for n, name in enumerate(FONTS)
    )
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< /Subtype /Form /BBox [0 0 612 792] /Resources << /Font << {fonts} >> >> "
        f"/Length {len(form)} >>\nstream\n{form}\nendstream",
    ]
    for n, page in enumerate(pages):
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Rotate {rotate} "
            f"/Contents {5 + 2 * n} 0 R "
            f"/Resources << /Font << {fonts} >> /XObject << /X 3 0 R >> >> >>",
            f"<< /Length {len(page)} >>\nstream\n{page}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n".encode("cp1252")


def at(x, y, text, size=10, font=0, turn="1 0 0 1"):
    text = text.replace("\\", "\\\\").replace("(", r"\(").replace(")", r"\)")
    return f"BT /F{font} {size} Tf {turn} {x} {792 - y} Tm ({text}) Tj ET\n"


def wrapped(*paragraphs, width=50):
    return [line for text in paragraphs for line in textwrap.wrap(text, width, initial_indent="  ")]


def column(lines, x=72, y=200, size=10, step=1.2):
    placed = ((line.lstrip(), len(line) - len(line.lstrip())) for line in lines)
    return "".join(
        at(x + indent * 0.6 * size, y + n * step * size, line, size)
        for n, (line, indent) in enumerate(placed)
    )


def rows(cells, y, xs=(72, 200, 280, 360)):
    return "".join(
        at(x, y + 12 * n, cell)
        for n, row in enumerate(cells)
        for x, cell in zip(xs, row, strict=False)
        if cell
    )


def read(*pages, **options):
    return parse_paper(pdf(*pages, **options), "paper.pdf")


def blocks(paper, *kinds):
    texts = [(block.kind, paper.text[block.start : block.end]) for block in paper.blocks]
    return [text for kind, text in texts if kind in kinds] if kinds else texts


def test_title_headings_and_sections():
    page = (
        at(120, 80, "Weighing hives in an orchard", 16, 1)
        + at(200, 110, "Department of Bees")
        + at(72, 150, "1 Methods", 12, 1)
        + at(72, 175, "1.1 Scales", 10, 1)
        + column(wrapped(FIRST, SECOND))
        + at(72, 330, "2 Results", 12, 1)
        + column([*wrapped(THIRD), "", "• clover", "• lime trees"], y=350)
    )
    paper = read(page)
    assert paper.title == "Weighing hives in an orchard"
    assert [(block.kind, block.section) for block in paper.blocks] == [
        ("title", ""),
        ("other", ""),
        ("heading", "1 Methods"),
        ("heading", "1 Methods > 1.1 Scales"),
        *[("paragraph", "1 Methods > 1.1 Scales")] * 2,
        ("heading", "2 Results"),
        ("paragraph", "2 Results"),
        *[("list_item", "2 Results")] * 2,
    ]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["by columns", "by rows", "backwards"])
def test_columns(count, order):
    lines = wrapped(FIRST, SECOND, THIRD, width=72 // count)
    height = -(-len(lines) // count)
    drawn = [
        (n % height, column([line], 60 + n // height * 480 // count, 200 + 12 * (n % height)))
        for n, line in enumerate(lines)
    ]
    if order != "by columns":
        drawn.sort(key=lambda pair: pair[0], reverse=order == "backwards")
    assert blocks(read("".join(text for _, text in drawn)), "paragraph") == [FIRST, SECOND, THIRD]


def test_a_paragraph_runs_on_past_furniture_notes_and_floats():
    lines = wrapped(FIRST, SECOND, THIRD)
    header = at(72, 40, "Orchard Letters 12")
    note = at(72, 717, "1", 5) + at(76, 720, "The scale was lent by the village shop.", 8)
    paper = read(
        header + column(lines[:6], y=620) + note + at(300, 760, "1"),
        header + at(72, 300, "Figure 1: A hive on its scale.") + at(300, 760, "2"),
        header + column(lines[6:], y=80) + at(300, 760, "3"),
    )
    assert blocks(paper) == [
        ("paragraph", FIRST),
        ("paragraph", SECOND),
        ("footnote", "[1] The scale was lent by the village shop."),
        ("caption", "Figure 1: A hive on its scale."),
        ("paragraph", THIRD),
    ]
    pages = [paper.page(paper.text.index(word)) for word in ("Foragers", "oven", "shop", "A hive")]
    assert pages == [1, 3, 1, 2]


@pytest.mark.parametrize(("x", "every"), [(40, 1), (57, 1), (400, 1), (40, 5)])
def test_line_numbers_go(x, every):
    lines = wrapped(FIRST, SECOND, THIRD, FIRST)
    page = "".join(
        at(x, 188 + 12 * n, str(n)) * (n % every == 0) + column([line], y=188 + 12 * n)
        for n, line in enumerate(lines, 1)
    )
    assert blocks(read(page), "paragraph") == [FIRST, SECOND, THIRD, FIRST]


def test_line_numbers_that_are_drawn_with_their_lines_go():
    lines = [f"{n:3} {line}" for n, line in enumerate(wrapped(FIRST, SECOND, THIRD), 95)]
    assert read(column(lines)).text.split() == f"{FIRST} {SECOND} {THIRD}".split()


@pytest.mark.parametrize(
    "mark",
    [
        at(100, 300, "NOT FOR SALE", 40, turn="0.7 0.7 -0.7 0.7"),
        at(100, 240, "DRAFT", 60),
        at(150, 218, "CONFIDENTIAL", 20),
        at(30, 500, "Preprint of 3 May", 14, turn="0 1 -1 0"),
    ],
)
def test_watermarks_and_stamps_go(mark):
    lines = wrapped(FIRST, SECOND)
    paper = read(column(lines[:2]) + mark + column(lines[2:], y=224))
    assert blocks(paper) == [("paragraph", FIRST), ("paragraph", SECOND)]


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize(
    "turn", ["1 0 0 1 0 0", "0 1 -1 0 700 0", "-1 0 0 -1 612 792", "0 -1 1 0 -100 792"]
)
def test_turned_pages_read_right_and_their_boxes_cover_the_ink(rotate, turn):
    content = pdf(f"{turn} cm\n" + column(wrapped(FIRST, SECOND)), rotate=rotate)
    paper = parse_paper(content, "paper.pdf")
    assert blocks(paper, "paragraph") == [FIRST, SECOND]
    with pdfium.PdfDocument(content) as document:
        ink = document[0].render(grayscale=True).to_numpy().squeeze() < 128
    height, width = ink.shape
    for box in (box for block in paper.blocks for box in block.boxes):
        across = slice(int(box.left * width), int(box.right * width) + 1)
        inside = ink[int(box.top * height) : int(box.bottom * height) + 1, across]
        assert inside.any() and inside.size < 0.01 * ink.size
        inside[:] = False
    assert not ink.any()


@pytest.mark.parametrize(
    ("before", "script", "rise", "written"),
    [
        ("in all 41", "9", 4, "in all 41 [9]"),
        ("in all 41", "2,3", 4, "in all 41 [2,3]"),
        ("on clover", "12–14", 4, "on clover [12–14]"),
        ("about 3 × 10", "5", 4, "about 3 × 10^5"),
        ("of IL-10", "4", 4, "of IL-10 [4]"),
        ("about 10", "-3", 4, "about 10^-3"),
        ("of 40 km", "2", 4, "of 40 km^2"),
        ("on the 4", "th", 4, "on the 4th"),
        ("more CO", "2", -2, "more CO2"),
        ("weight w", "i", -2, "weight w_i"),
    ],
)
def test_scripts(before, script, rise, written):
    x = 72 + 6 * len(before)
    line = at(72, 248, before) + at(x, 248 - rise, script, 7)
    line += at(x + 4.2 * len(script) + 6, 248, "that year.")
    assert f"{written} that year." in read(column(wrapped(FIRST)) + line).text


@pytest.mark.parametrize("accent_first", [True, False])
def test_accents_that_are_drawn_apart(accent_first):
    line = [at(72, 248, "The caf"), at(114, 248, "´"), at(114, 248, "e in Z"), at(150, 248, "¨")]
    line.append(at(150, 248, "urich shut."))
    drawn = line if accent_first else line[::2] + line[1::2]
    assert "The café in Zürich shut." in read(column(wrapped(FIRST)) + "".join(drawn)).text


@pytest.mark.parametrize(
    ("end", "start", "written"),
    [
        ("cor-", "pus", "corpus"),
        ("machine-", "readable", "machine-readable"),
        ("non-", "English", "non-English"),
        ("nosema-", "free", "nosema-free"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("bee-", "line, a bee-line", "bee-line, a bee-line"),
        ("https://example.org/", "hives/2", "https://example.org/hives/2"),
    ],
)
def test_words_broken_across_lines_and_pages(end, start, written):
    first, second = f"In the end we give our readers the {end}", f"{start} that they asked for."
    whole = f"In the end we give our readers the {written} that they asked for."
    assert read(column([first, second])).text == whole
    assert read(column([first], y=700) + at(300, 760, "1"), column([second])).text == whole


@pytest.mark.parametrize("caption_y", [285, 370])
def test_a_table_keeps_its_rows_headers_and_caption(caption_y):
    cells = [["Hive", "Honey", "Wax"], ["", "(kg)", "(g)"], ["Old oak", "31", "410"]]
    cells += [["Gate", "", "380"], ["Pond side", "27", "95"]]
    page = column(wrapped(FIRST)) + at(72, caption_y, "Table 1: Yields.") + rows(cells, 302)
    paper = read(page + column(wrapped(SECOND), y=410))
    assert [kind for kind, _ in blocks(paper)] == ["paragraph", "caption", "table", "paragraph"]
    assert paper.blocks[2].rows == [["Hive", "Honey (kg)", "Wax (g)"], *cells[2:]]
    assert "\nHive: Gate; Wax (g): 380.\n" in paper.text


ENTRIES = {
    "names": "Author, A. B., & Other, C. ({}). Bees that sleep in flowers. Hive Notes, 3(2), 1-9.",
    "brackets": '[{1}] A. Author and C. Other, "Bees that sleep," Hive Notes, pp. 1-9, {0}.',
    "numbers": "{1}. Author AB, Other C. Bees that sleep in flowers. Hive Notes. {0};3(2):1-9.",
    "keys": "[AO0{1}] Any Author. Bees that sleep in flowers. Hive Notes, 3(2):1-9, {0}.",
    "quotes": 'Author, Any, and Some Other. "Bees that sleep." Hive Notes, vol. 3, {}, pp. 1-9.',
    "own voice": "{1}. Author AB. What we found where bees were asleep. Hive Notes. {0};3:1-9.",
    "full names": "Any Author and Some Other. {}. Bees that sleep in flowers. In Hive Notes.",
}


@pytest.mark.parametrize("style", ENTRIES)
@pytest.mark.parametrize("heading", ["References", "LITERATURE CITED", "R E F E R E N C E S", ""])
@pytest.mark.parametrize("indent", ["", "   "])
def test_references_are_told_from_the_prose_after_them(style, heading, indent):
    entries = [ENTRIES[style].format(2001 + n, n + 1) for n in range(4)]
    listed = [
        line for entry in entries for line in textwrap.wrap(entry, 50, subsequent_indent=indent)
    ]
    lines = [*wrapped(FIRST), "", heading, *listed, "", "Methods", *wrapped(SECOND)]
    paper = read(column(lines))
    assert blocks(paper, "reference") == entries
    assert blocks(paper, "paragraph") == [FIRST, SECOND]


def test_prose_that_cites_may_follow_the_references():
    prose = "The bait consists of minced herring, as in earlier work (Author 2001, 2004)."
    text = f"References\n\n{ENTRIES['names'].format(2001)}\n\n{prose}"
    assert blocks(parse_paper(text.encode(), "paper.txt"), "paragraph") == [prose]


@pytest.mark.parametrize(
    ("y", "line"),
    [(85, "Author and Other, Weighing hives"), (90, "Fig. 2 A hive."), (90, "Map 1. The orchard.")],
)
def test_a_header_or_caption_in_the_texts_own_font_interrupts_no_sentence(y, line):
    lines = wrapped(FIRST, SECOND, THIRD)
    paper = read(column(lines[:6], y=640), at(72, y, line) + column(lines[6:], y=120))
    assert blocks(paper, "paragraph") == [FIRST, SECOND, THIRD]


def test_the_numbers_of_a_tables_rows_are_no_line_numbers():
    cells = [["Plot", "Honey"], *([str(n), str(30 + n * n)] for n in range(1, 8))]
    page = at(200, 285, "Table 1: Yields.") + rows(cells, 302, (72, 300))
    assert read(page + column(wrapped(FIRST), x=100, y=450)).blocks[1].rows == cells


@pytest.mark.parametrize("shift", [4, 10, 13, 16, 20])
def test_a_font_that_swaps_letters_is_named(shift):
    letters = string.ascii_lowercase
    swapped = str.maketrans(letters, letters[shift:] + letters[:shift])
    with pytest.raises(NsqaError, match="gibberish"):
        read(column([line.translate(swapped) for line in wrapped(FIRST, SECOND, THIRD)]))


def test_pages_with_the_same_stamp_and_no_image_are_a_scan():
    with pytest.raises(NsqaError, match="scanned"):
        read(*(at(72, 400, f"Sheet {n}, digitised by the county archive.") for n in range(3)))


def test_text_that_was_cropped_off_a_figure_goes():
    page = column(wrapped(FIRST, SECOND)) + "/X Do"
    paper = read(page, form=column(wrapped(THIRD), y=201))
    assert blocks(paper) == [("paragraph", FIRST), ("paragraph", SECOND)]
    assert blocks(read("/X Do", form=column(wrapped(THIRD)))) == [("paragraph", THIRD)]


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("stamp", ["", "Copied for private study by the county library."])
def test_a_scan_is_named(count, stamp):
    with pytest.raises(NsqaError, match=r"scanned\. Run OCR"):
        read(*[SCAN + at(72, 770, stamp)] * count)


def test_a_scan_with_a_text_layer_is_read_and_a_partial_one_is_named(tmp_path, capsys):
    page = column(wrapped(*[FIRST, SECOND, THIRD] * 4), y=150)
    assert not read(SCAN + "3 Tr " + page).warning
    (path := tmp_path / "a.pdf").write_bytes(pdf(page, page, SCAN, SCAN, SCAN))
    assert FIRST in read_paper(path).text
    assert "3 of its 5 pages are scanned" in capsys.readouterr().err


@pytest.mark.parametrize("shift", [-29, -31, -3, 1, 2, 3, 4, 100])
def test_a_font_that_gives_the_wrong_letters_is_named(shift):
    lines = wrapped(FIRST, SECOND, THIRD)
    wrong = ["".join(chr(ord(c) + shift) if c.isalpha() else c for c in line) for line in lines]
    with pytest.raises(NsqaError, match=r"gibberish.*OCR"):
        read(column(wrong))


def test_another_language_and_a_page_of_figures_are_no_gibberish():
    text = "Mehiläiset lentävät aamulla kukkien luo ja palaavat illalla kotiin pesäänsä. " * 4
    figures = rows([[f"Q{n}", "1.5", "20", "-3"] for n in range(20)], 200)
    assert not read(column(wrapped(text)), figures).warning


def test_limits_and_damage_are_named(monkeypatch):
    content = pdf(*[column(wrapped(FIRST))] * 3)
    with pytest.raises(NsqaError, match="damaged"):
        parse_paper(content[:60], "paper.pdf")
    with pytest.raises(NsqaError, match="web page"):
        parse_paper(b"<!DOCTYPE html><p>Please sign in.", "paper.pdf")
    monkeypatch.setattr(glyphs, "MOST_PAGES", 2)
    with pytest.raises(NsqaError, match="over 2 pages"):
        parse_paper(content, "paper.pdf")


WORDS = ["Table 1:", "References", "1", "2.", "-", "´", "•", "A", "x =", "Abstract. It", FIRST[:45]]
PIECES = st.tuples(
    st.sampled_from([72, 78, 84, 200, 320]),
    st.sampled_from(range(40, 760, 6)) | st.sampled_from(range(600, 650, 3)),
    st.sampled_from(WORDS),
    st.sampled_from([0, 6, 10, 10, 18]),
    st.sampled_from([0, 1, 2]),
)


@given(st.lists(st.lists(PIECES, max_size=40), min_size=1, max_size=3))
def test_any_layout_gives_ordered_blocks_whose_boxes_lie_in_them(pages):
    paper = read(column(wrapped(FIRST, SECOND)), *("".join(at(*p) for p in page) for page in pages))
    assert paper.text == "\n\n".join(text for _, text in blocks(paper))
    for block in paper.blocks:
        assert block.start == block.boxes[0].start and block.end == block.boxes[-1].end
        assert all(1 <= box.page <= len(pages) + 1 for box in block.boxes)


def test_a_real_two_column_paper(shared):
    paper = read_paper(shared / "papers/s2orc.pdf")
    assert paper.title == "S2ORC: The Semantic Scholar Open Research Corpus"
    assert paper.section(paper.text.index("We process PDFs")).endswith("> 2.1 Processing PDFs")
    assert "Filter: No title; Number of papers: 20k." in paper.text
    assert len(blocks(paper, "reference")) > 40


def test_a_header_on_one_page_does_not_enter_a_sentence():
    lines = wrapped(FIRST)
    header = at(72, 40, "Weighing hives in an orchard: Orchard Letters 12")
    paper = read(column(lines[:2], y=700), header + column(lines[2:], y=80))
    assert blocks(paper, "paragraph") == [FIRST]


def test_copies_with_other_stamps_count_once(tmp_path):
    for name in "Monday", "Friday":
        stamp = at(72, 775, f"This copy was downloaded on a {name}.")
        (tmp_path / f"{name}.pdf").write_bytes(pdf(column(wrapped(FIRST)) + stamp))
    assert len(read_library([tmp_path], tmp_path / ".cache").papers) == 1


def test_a_sentence_that_ends_with_a_figure_on_the_next_page_is_no_caption():
    lines = [*wrapped(FIRST)[:3], "platform scale, the very old one that we show in"]
    captions = at(72, 300, "Figure 1: A scale.") + at(72, 500, "Figure 2: A hive.")
    paper = read(column(lines, y=680), at(72, 80, "Figure 1. It was never moved.") + captions)
    assert blocks(paper, "paragraph")[0].endswith("show in Figure 1. It was never moved.")


@pytest.mark.parametrize("rest", ["linden blossom.", "Tilia blossom.", "12 lime trees."])
def test_a_sentence_goes_on_after_a_short_line_at_the_foot_of_a_page(rest):
    lines = [*wrapped(FIRST), "  The honey of that week came for the most part", "from"]
    paper = read(column(lines, y=660), column([rest, *wrapped(SECOND)], y=80))
    assert f"for the most part from {rest}" in paper.text
