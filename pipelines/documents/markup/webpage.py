"""A paper as a web page, without the site around it."""

import re
from functools import partial

from nsqa.pipelines.documents.marks import CAPTION, is_usual_heading
from nsqa.pipelines.documents.markup import walk
from nsqa.pipelines.documents.markup.trees import Element
from nsqa.pipelines.documents.markup.walk import Role, parts_of
from nsqa.pipelines.documents.outline import Part

MOST_CHROME = 0.3  # of the text: what holds more is the paper, whatever it is called

_UNSEEN = ("head", "script", "style", "noscript", "template", "svg", "iframe", "select", "button")
_SITE = ("nav", "footer", "aside", "form", "dialog")
_SITE_NAMES = re.compile(
    r"(?<![a-z])(?:nav\w*|menu\w*|sidebar|\w*footer|ftr|\w*banner|cookies?|share|social|toolbar"
    r"|breadcrumbs?|modal|toc|downloads?|btn|button|metrics|ad|advert\w*|related-articles|sr-only"
    r"|tabs|search|dialog|contentinfo|complementary|tooltip)(?![a-z])",
    re.I,
)
_NAMED = {
    re.compile(r"footnote(?!s|-ref|_ref|ref)"): Role("whole", "footnote", floats=True),
    re.compile(r"bibitem|biblioentry|csl-entry"): Role("whole", "reference"),
    re.compile(r"(?<!\S)(?:figure|fig|caption)(?!\S)"): Role("block", "caption", floats=True),
    re.compile(r"authors(?![a-z])"): Role("whole", "other"),
    re.compile(r"equation(?![a-z])|disp-formula"): Role("whole", "other"),
}
_REPEATED_MARK = re.compile(r"^\^(\d+)(?: ?[\[^]?\1\]?)* ?")
_BLOCKS = "p div section article main header blockquote pre ul ol dl dd dt hr details tr td center"
_ROLES = {
    "sup": walk.RAISED,
    "sub": walk.LOWERED,
    "math": walk.FORMULA,
    "br": walk.SPACED,
    "li": Role("block", "list_item"),
    "figure": walk.FIGURE,
    "figcaption": Role("whole", "caption"),
    **dict.fromkeys([*_BLOCKS.split(), *_SITE], walk.BLOCK),
    **{f"h{level}": Role("whole", "heading", level) for level in range(1, 7)},
}


def page_parts(root: Element) -> list[Part]:
    """The paper on a page, from its title on."""
    named = root.xpath("//meta[@name='citation_title' or @name='dc.title']/@content")
    for element in list(root.iter(*_UNSEEN)):
        element.clear(keep_tail=True)
    lengths = _lengths(root)
    inner = [e for e in root.iter("main", "article") if 2 * lengths[e] > lengths[root]]
    paper = next((e for e in reversed(inner) if e.find(".//h1") is not None), root)
    parts = parts_of(paper, partial(_role, lengths, MOST_CHROME * lengths[paper]))
    parts = _from_title(
        [part for part in parts if part.text.strip("•◦–-∗")], " ".join("".join(named[:1]).split())
    )
    # Some sites set the abstract's heading above those of the sections.
    top = min((part.level for part in parts if part.level and part.text != "Abstract"), default=1)
    return _captions_first([_settled(part, top) for part in parts])


def _lengths(root: Element) -> dict[Element, int]:
    """The characters of text in each element."""
    lengths: dict[Element, int] = {}
    for element in reversed(list(root.iter())):
        inside = sum(lengths[child] + len((child.tail or "").strip()) for child in element)
        lengths[element] = inside + len((element.text or "").strip())
    return lengths


def _role(lengths: dict[Element, int], most: float, element: Element) -> Role:
    tag, role = element.tag, _ROLES.get(element.tag, walk.INLINE)
    names = f"{element.get('class', '')} {element.get('role', '')}"
    if lengths[element] < most:
        if _is_hidden(element) or _is_links(element, lengths):
            return walk.SKIP
        # A link in a sentence may be called a footnote; only the note itself is long.
        if tag not in ("a", "sup", "table") and lengths[element] > 8:
            for pattern, named in _NAMED.items():
                if pattern.search(names):
                    return named
        if tag in _SITE or (role.play == "block" and _SITE_NAMES.search(names)):
            return walk.SKIP
    if tag == "table":  # one that holds headings only lays the page out
        is_layout = next(element.iter("h1", "h2", "h3"), None) is not None
        return walk.BLOCK if is_layout else walk.TABLE
    return role


def _is_hidden(element: Element) -> bool:
    is_undisplayed = "display:none" in element.get("style", "").replace(" ", "")
    return is_undisplayed or element.get("aria-hidden") == "true" or "hidden" in element.attrib


def _is_links(element: Element, lengths: dict[Element, int]) -> bool:
    """Whether a list is nothing but links, as a menu is."""
    if element.tag != "ul" or "author" in element.get("class", ""):
        return False
    return sum(lengths[link] for link in element.iter("a")) > 0.9 * lengths[element]


def _from_title(parts: list[Part], named: str) -> list[Part]:
    """The title is the heading that the page's own data names, or else its first `h1`."""
    headings = [at for at, part in enumerate(parts) if part.kind == "heading"]
    titles = [at for at in headings if parts[at].text.casefold() == named.casefold()]
    titles += [at for at in headings[:3] if parts[at].level == 1]
    if not titles or is_usual_heading(parts[titles[0]].text):
        return [Part("title", named), *parts]
    at = titles[0]
    prose = [part for part in parts[:at] if len(part.text) > 200]
    return [Part("title", parts[at].text), *prose, *parts[at + 1 :]]


def _settled(part: Part, top: int) -> Part:
    if part.kind == "heading":
        return part._replace(level=max(part.level, top))
    if part.kind == "footnote":
        return part._replace(text=_REPEATED_MARK.sub(r"[\1] ", part.text))
    if (
        part.kind == "paragraph"
        and (caption := CAPTION.match(part.text))
        and caption["stop"] != " "
    ):
        return part._replace(kind="caption")
    return part


def _captions_first(parts: list[Part]) -> list[Part]:
    """A table's caption goes before it, so that they share a passage."""
    for at in range(len(parts) - 1):
        has_caption = at > 0 and parts[at - 1].kind == "caption" and parts[at - 1].text[0] == "T"
        table, following = parts[at : at + 2]
        if table.kind == "table" and following.kind == "caption" and not has_caption:
            parts[at : at + 2] = following, table
    return parts
