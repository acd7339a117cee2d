"""JATS, the XML of PubMed Central and of most journals."""

from collections.abc import Iterator
from itertools import islice

from nsqa.pipelines.documents.markup import walk
from nsqa.pipelines.documents.markup.trees import Element, name_of
from nsqa.pipelines.documents.markup.walk import Role, parts_of, text_of
from nsqa.pipelines.documents.outline import Part

_ROLES = {
    "sup": walk.RAISED,
    "sub": walk.LOWERED,
    "math": walk.FORMULA,
    "table": walk.TABLE,
    "list-item": Role("block", "list_item"),
    "def-item": Role("whole", "list_item"),
    "disp-formula": Role("whole", "other"),
    "caption": Role("whole", "caption"),
    "ref": Role("whole", "reference"),
    "fn": Role("whole", "footnote", floats=True),
    "table-wrap-foot": Role("block", "footnote"),
    **dict.fromkeys(["fig", "table-wrap", "supplementary-material", "boxed-text"], walk.FIGURE),
    **dict.fromkeys(["p", "sec", "list", "disp-quote", "preformat", "code", "app"], walk.BLOCK),
    **dict.fromkeys(["label", "break", "term", "given-names", "pub-id"], walk.SPACED),
    **dict.fromkeys(["object-id", "alt-text", "long-desc", "permissions"], walk.SKIP),
}
_SECTIONS = ("sec", "app", "ack", "ref-list", "abstract", "notes", "glossary", "fn-group")
_UNTITLED = {"abstract": "Abstract", "ack": "Acknowledgements", "ref-list": "References"}


def jats_parts(article: Element) -> Iterator[Part]:
    """An article's title, authors, abstracts, body and back matter."""
    _prepare(article)
    for title in article.findall("{*}front//{*}title-group/{*}article-title")[:1]:
        yield Part("title", text_of(title, _role))
    names = article.iterfind("{*}front//{*}contrib[@contrib-type='author']//{*}name")
    yield Part("other", ", ".join(map(_name, names)))
    for affiliation in article.iterfind("{*}front//{*}aff"):
        yield Part("other", text_of(affiliation, _role))
    for path in ("{*}front//{*}abstract", "{*}body", "{*}floats-group", "{*}back"):
        for element in article.iterfind(path):
            yield from parts_of(element, _role)


def _name(name: Element) -> str:
    return f"{name.findtext('{*}given-names', '')} {name.findtext('{*}surname', '')}".strip()


def _prepare(article: Element) -> None:
    """Title the usual sections, unwrap formulas, and move labels into what they number."""
    for section in list(article.iter(*(f"{{*}}{name}" for name in _UNTITLED))):
        if section.find("{*}title") is None and name_of(section.getparent()) != "sec":
            section.insert(0, title := section.makeelement("title"))
            title.text = _UNTITLED[name_of(section)]
    for formula in article.iter("{*}tex-math"):  # a whole LaTeX file, as a rule
        body = (formula.text or "").rpartition(r"\begin{document}")[2]
        formula.text = body.partition(r"\end{document}")[0].strip().strip("$")
    for label in list(article.iter("{*}label")):
        following = label.getnext()
        if following is not None and name_of(following) in ("title", "caption", "p"):
            label.tail, following.text = following.text, None
            following.insert(0, label)
            if name_of(following) == "caption" and label.text and label.text[-1].isalnum():
                label.text += "."


def _role(element: Element) -> Role:
    name, parent = name_of(element), element.getparent()
    if name == "title":
        if name_of(parent) not in _SECTIONS:
            return walk.BLOCK
        depth = sum(name_of(above) in _SECTIONS for above in element.iterancestors())
        return Role("whole", "heading", depth)
    if name == "tex-math":  # the same formula may be beside it in MathML
        near = (
            *islice(element.itersiblings(), 2),
            *islice(element.itersiblings(preceding=True), 2),
        )
        return walk.SKIP if "math" in map(name_of, near) else walk.INLINE
    if name in _SECTIONS:
        return walk.BLOCK
    # These have no punctuation or spaces of their own.
    if parent is not None and name_of(parent) in (
        "element-citation",
        "person-group",
        "nlm-citation",
    ):
        return walk.SPACED
    return _ROLES.get(name, walk.INLINE)
