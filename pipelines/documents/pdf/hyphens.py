"""What stands between two lines: a space, nothing, or a hyphen that belongs to the word."""

import re
from collections import Counter
from collections.abc import Iterable

from nsqa.kg.text.normalise import is_word

_LAST_WORD = re.compile(r"(?:\w+-)?(\w+)-\Z")
_FIRST_WORD = re.compile(r"(\w+)(-\w)?")
_ADDRESS = re.compile(r"(?:https?:|www\.|doi\.org)\S*\Z")
_ADDRESS_REST = re.compile(r"[a-z\d/]\S*[/.\d_]\S|//")
_ASCII_MARKS = bytes.maketrans(b'.,;:!?()[]"/', b" " * 12)
# Words that make a compound of whatever comes before them.
_TAILS = frozenset(
    """
    based free like specific dependent independent related induced driven level aware rich
    mediated derived containing associated oriented type treated binding positive negative
    """.split()  # noqa: SIM905
)


class Speller:
    """Mends broken words as the paper spells them elsewhere, or else by the dictionary."""

    def __init__(self, lines: Iterable[str]) -> None:
        text = " ".join(lines).lower().encode().translate(_ASCII_MARKS)
        self._counts = Counter(text.split())

    def joint(self, line: str, following: str) -> tuple[str, str]:
        """The line as it is to be written, and what comes between it and the next."""
        end = line[-1]
        if end in "-/._:" and _ADDRESS.search(line[-200:]):
            goes_on = end == "-" or " " not in following or _ADDRESS_REST.match(following)
            return line, "" if goes_on else " "
        if end in "–—/" and line[-2:-1] != " ":
            return line, ""
        if end != "-" or line[-2:-1] in ("", " "):
            return line, " "
        left, right = _LAST_WORD.search(line[-40:]), _FIRST_WORD.match(following)
        if not left or not right:
            return line, ""
        if right[0] in ("and", "or", "to") and not is_word(left[1] + right[0]):
            return line, " "  # pre- and post-war
        is_in_compound = left[0].count("-") > 1 or bool(right[2])
        return (line if self._is_compound(left[1], right[1], is_in_compound) else line[:-1]), ""

    def _is_compound(self, left: str, right: str, is_in_compound: bool) -> bool:
        joined, hyphenated = (left + right).lower(), f"{left}-{right}".lower()
        if votes := self._counts[hyphenated.encode()] - self._counts[joined.encode()]:
            return votes > 0
        if not joined.isalpha() or right[0].isupper() != left[-1].isupper():
            return True
        if is_word(joined):
            return False
        if right in _TAILS:
            return True
        if left[0].isupper() and not is_in_compound and len(right) < 4:  # a name
            return False
        return is_word(right) and (is_word(left) or (len(left) > 6 and len(right) > 4))
