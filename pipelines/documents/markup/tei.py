"""TEI as GROBID writes it."""

from collections.abc import Iterator

from nsqa.pipelines.documents.markup import walk
from nsqa.pipelines.documents.markup.trees import Element, name_of
from nsqa.pipelines.documents.markup.walk import Role, parts_of, text_of
from nsqa.pipelines.documents.outline import Part

_ROLES = {
    "figure": walk.FIGURE,
    "table": walk.TABLE,
    "figDesc": Role("whole", "caption"),
    "formula": Role("whole", "other"),
    "item": Role("block", "list_item"),
    "note": Role("whole", "footnote", floats=True),
    **dict.fromkeys(["p", "div", "list", "abstract"], walk.BLOCK),
    **dict.fromkeys(["s", "lb", "label", "forename", "surname"], walk.SPACED),
    "listBibl": walk.SKIP,
}
_SCRIPTS = {"superscript": walk.RAISED, "sup": walk.RAISED, "subscript": walk.LOWERED}


def tei_parts(root: Element) -> Iterator[Part]:
    """A paper's title, authors, abstract, text and references."""
    _prepare(root)
    for title in root.findall("{*}teiHeader//{*}titleStmt/{*}title")[:1]:
        yield Part("title", text_of(title, _role))
    yield Part("other", _names(root.iterfind("{*}teiHeader//{*}author/{*}persName")))
    for abstract in root.iterfind("{*}teiHeader//{*}abstract"):
        if parts := parts_of(abstract, _role):
            yield from (Part("heading", "Abstract", 1), *parts)
    for text in root.iterfind("{*}text"):
        yield from parts_of(text, _role)
    if entries := root.findall("{*}text//{*}listBibl/*"):
        yield Part("heading", "References", 1)
        yield from (Part("reference", _reference(entry)) for entry in entries)


def _prepare(root: Element) -> None:
    """Write the numbers of headings and notes, and the labels of figures, into their words."""
    for element in root.iter("{*}head", "{*}note"):
        if number := element.get("n"):
            mark = number if name_of(element) == "head" else f"[{number}]"
            element.text = f"{mark} {element.text or ''}"
    for figure in root.iter("{*}figure"):
        head, caption = figure.find("{*}head"), figure.find("{*}figDesc")
        if head is not None and caption is not None:
            label, words = (text_of(part, _role).replace(" :", ":") for part in (head, caption))
            caption.clear()
            caption.text = words if words.startswith(label) else f"{label} {words}"


def _role(element: Element) -> Role:
    name = name_of(element)
    if name in ("head", "label") and name_of(element.getparent()) == "figure":
        return walk.SKIP
    if name == "head":
        return Role("whole", "heading")
    if name == "hi":
        return _SCRIPTS.get(element.get("rend"), walk.INLINE)
    return _ROLES.get(name, walk.INLINE)


def _names(people: Iterator[Element]) -> str:
    return ", ".join(text_of(person, _role) for person in people)


def _reference(entry: Element) -> str:
    raw = entry if name_of(entry) == "bibl" else entry.find("{*}note[@type='raw_reference']")
    if raw is not None:
        return text_of(raw, _role)
    years = [date.get("when", "")[:4] for date in entry.iter("{*}date")][:1]
    titles = [text_of(title, _role) for title in entry.iter("{*}title")]
    return ". ".join(filter(None, [_names(entry.iter("{*}persName")), *years, *titles]))
