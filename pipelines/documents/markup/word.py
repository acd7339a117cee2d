"""DOCX, as it reads with its tracked changes accepted."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby

from nsqa.errors import NsqaError
from nsqa.files import DAMAGE
from nsqa.pipelines.documents.document import Kind
from nsqa.pipelines.documents.marks import CAPTION, heading_level, numbered_level
from nsqa.pipelines.documents.markup.inline import Inline, formula
from nsqa.pipelines.documents.markup.trees import LARGEST_MARKUP, Element, name_of, xml_tree
from nsqa.pipelines.documents.markup.walk import count_of
from nsqa.pipelines.documents.outline import Part
from nsqa.pipelines.documents.tables import Cell, table_part

LONGEST_HEADING = 100  # characters, of one that is only bold

# Word keeps the English names of its own styles in every language.
_STYLES: dict[str, Kind] = {
    "subtitle": "other", "author": "other", "bibliography": "reference", "caption": "caption",
    "abstract title": "heading", "title": "title", "list bullet": "list_item",
    "list number": "list_item",
}  # fmt: skip
_HEADING = re.compile(r"heading ?(\d)")
_UNREAD = ("del", "moveFrom", "pPr", "rPr", "Fallback", "drawing", "pict", "AlternateContent")
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def word_parts(content: bytes) -> Iterator[Part]:
    """A Word file's paragraphs and tables, and then its notes."""
    document, styles, *notes = _members(content, "document", "styles", "footnotes", "endnotes")
    if document is None:
        raise NsqaError("it is an archive or another program's file. Unpack it, or save it as PDF.")
    names = {
        _attribute(style, "styleId"): _value(style, "name").lower()
        for style in ([] if styles is None else styles.iter("{*}style"))
    }
    is_first = True
    for element in _blocks(document):
        part = (
            _table(element) if name_of(element) == "tbl" else _paragraph(element, names, is_first)
        )
        is_first &= not part.text
        yield part
    for note in (note for root in notes if root is not None for note in root):
        if text := _text_in(note):
            yield Part("footnote", f"[{_attribute(note, 'id')}] {text}")


def _members(content: bytes, *names: str) -> list[Element]:
    """The trees of these files in the archive, or None. No more than the limit is unpacked."""
    trees = dict.fromkeys(names)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in names:
                if (path := f"word/{name}.xml") in archive.NameToInfo:
                    with archive.open(path) as file:
                        trees[name] = xml_tree(file.read(LARGEST_MARKUP + 1))
    except (*DAMAGE, EOFError, OSError, ValueError, RuntimeError):
        raise NsqaError("it is damaged or no DOCX file. Download or copy it again.") from None
    return list(trees.values())


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _value(element: Element, *path: str) -> str:
    found = element.find("/".join("{*}" + name for name in path))
    return "" if found is None else _attribute(found, "val") or "true"


def _blocks(element: Element) -> Iterator[Element]:
    for child in element:
        if (name := name_of(child)) in ("p", "tbl"):
            yield child
            for box in child.iterfind(".//{*}Choice//{*}txbxContent") if name == "p" else ():
                yield from box.iterfind("{*}p")
        elif name not in _UNREAD:
            yield from _blocks(child)


def _runs(element: Element) -> Iterator[tuple[str, str, bool]]:
    """Each run's text, whether it is a script, and whether it is bold."""
    for child in element:
        if (name := name_of(child)) == "oMath":
            yield formula(child), "", False
        elif name == "r" and _value(child, "rPr", "vanish") not in ("true", "1"):
            is_bold = _value(child, "rPr", "b") in ("true", "1")
            yield "".join(map(_characters, child)), _value(child, "rPr", "vertAlign"), is_bold
        elif name not in _UNREAD and name != "r":
            yield from _runs(child)


def _characters(element: Element) -> str:
    if (name := name_of(element)) in ("footnoteReference", "endnoteReference"):
        return f" [{_attribute(element, 'id')}]"
    return element.text or "" if name == "t" else _CHARACTERS.get(name, "")


def _text(paragraph: Element) -> str:
    text = Inline()
    for script, runs in groupby(_runs(paragraph), lambda run: run[1]):
        words = "".join(run[0] for run in runs)
        if script in ("superscript", "subscript"):
            text.add_script(words.strip(), script == "superscript")
            words = words[len(words.rstrip()) :]
        text.add(words)
    return text.take()


def _text_in(element: Element) -> str:
    return " ".join(filter(None, map(_text, element.iter("{*}p"))))


def _paragraph(paragraph: Element, names: dict[str, str], is_first: bool) -> Part:
    text, style = _text(paragraph), names.get(_value(paragraph, "pPr", "pStyle"), "")
    if style.startswith("toc ") or not text:
        return Part("other", "")
    if heading := _HEADING.match(style):
        is_title = is_first and not heading_level(text) and not numbered_level(text)
        return Part("title", text) if is_title else Part("heading", text, int(heading[1]) or 1)
    if kind := next((kind for name, kind in _STYLES.items() if name in style), None):
        return Part(kind, text, int(kind == "heading"))
    if (caption := CAPTION.match(text)) and caption["stop"] != " ":
        return Part("caption", text)
    if level := heading_level(text):
        return Part("heading", text, level)
    is_bold = all(is_bold for words, _, is_bold in _runs(paragraph) if words.strip())
    if is_bold and text[-1] != "." and (is_first or len(text) < LONGEST_HEADING):
        return Part("title", text) if is_first else Part("heading", text, numbered_level(text) or 2)
    is_item = _value(paragraph, "pPr", "numPr", "numId") not in ("", "0")
    return Part("list_item" if is_item else "paragraph", text)


def _table(table: Element) -> Part:
    rows: list[list[Cell]] = []
    header_rows = 0
    above: dict[int, str] = {}
    for row in table.iterfind("{*}tr"):
        header_rows += _value(row, "trPr", "tblHeader") in ("true", "1")
        rows.append([])
        column = 0
        for cell in row.iterfind("{*}tc"):
            if _value(cell, "tcPr", "vMerge") not in ("true", "continue"):
                above[column] = _text_in(cell)
            rows[-1].append(Cell(above.get(column, ""), count_of(_value(cell, "tcPr", "gridSpan"))))
            column += rows[-1][-1].columns
    return table_part(rows, header_rows or 1)
