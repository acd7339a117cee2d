"""A block's text as it is gathered, with its scripts and formulas written out."""

import re

from nsqa.pipelines.documents.markup.trees import Element, name_of
from nsqa.pipelines.documents.scripts import lowered, raised

_INVISIBLE = dict.fromkeys([0xAD, 0x200B, 0x2061, 0x2062, 0x2063, 0x2064, 0xFEFF])
# What joins the children of an element of MathML, or of Word's formulas.
_JOINS = {
    "msup": "^", "msub": "_", "msubsup": "_^", "munder": "_", "munderover": "_^", "mfrac": "/",
    "sSup": "^", "sSub": "_", "sSubSup": "_^", "f": "/",
}  # fmt: skip
_NEEDLESS_SPACE = re.compile(r" (?:(?<=[(\[] )|(?=[)\]]|[,.;](?: |$)))")
_RELATIONS = frozenset("=<>≤≥≈∈→")


class Inline:
    """Pieces of running text."""

    def __init__(self) -> None:
        self._pieces: list[str] = []

    def add(self, text: str | None) -> None:
        """Go on with this text."""
        if text:
            self._pieces.append(text)

    def add_script(self, script: str, is_raised: bool) -> None:
        """Go on with a superscript or a subscript."""
        if script:
            # A file that is indented for the eye has a new line before each element.
            if self._pieces and (not is_raised or self._pieces[-1].rstrip(" \t").endswith("\n")):
                self._pieces[-1] = self._pieces[-1].rstrip()
            before = "".join(piece[-40:] for piece in self._pieces[-4:])
            self.add((raised if is_raised else lowered)(before, script))

    def take(self) -> str:
        """The text so far, with single spaces. What is added next begins anew."""
        text, self._pieces = "".join(self._pieces), []
        words = (text if text.isascii() else text.translate(_INVISIBLE)).split()
        return _NEEDLESS_SPACE.sub("", " ".join(words))


def formula(element: Element) -> str:
    """A formula on one line: `x_i^2`."""
    name = name_of(element)
    if name.startswith("annotation") or name.endswith("Pr"):
        return ""
    own = (element.text or "").strip()
    parts = [formula(child) for child in element if not name_of(child).endswith("Pr")]
    if name in _JOINS and parts:
        marked = zip(_JOINS[name], parts[1:], strict=False)
        return parts[0] + "".join(_attached(parts[0], mark, part) for mark, part in marked)
    if name == "msqrt":
        return f"√({''.join(parts)})"
    return f" {own} " if own in _RELATIONS else own + "".join(parts)


def _attached(base: str, mark: str, part: str) -> str:
    if mark == "_":
        return lowered(base, part)
    if part.lstrip("-−").isalnum():
        return mark + part.replace("−", "-")
    return f"/({part})" if mark == "/" else f"^{{{part}}}"
