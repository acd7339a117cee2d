"""Making QASPER's text, with its BIBREF3 and LaTeX, look like the text of a PDF."""

import re
from random import Random

_CITATIONS = re.compile(r"BIBREF\d+(?:[ ,;]+BIBREF\d+)*")
_NUMBERED = re.compile(r"(?:TAB|FIG|SEC|EQ|FOOT|UNK)REF(\d+)|UID(\d+)")
_FORMULA = re.compile(r"(?:INLINE|DISPLAY)FORM(\d+)")
_MATHS = re.compile(r"\$+([^$]{1,300})\$+")
_MARKUP = re.compile(r"\\[A-Za-z]+ ?|[\\{}]")
_SYMBOLS = {"\\%": "%", "\\times": "×", "\\pm": "±", "\\sim": "∼", "\\alpha": "α", "\\lambda": "λ"}
_EDGE = re.compile(r"[\s,;.]|BIBREF\d+|(?:INLINE|DISPLAY)FORM\d+")
_ANY = re.compile(r"\b(?:[A-Z]{2,4}REF|UID|INLINEFORM|DISPLAYFORM)\d+")
_SYLLABLES = ("ba", "chen", "dor", "ki", "lan", "mer", "no", "son", "ta", "vin", "wa", "zu")
NUMBERED_STYLE = 0.3  # the share of papers that cite by number


def as_printed(text: str, paper: str) -> str:
    """The text with made-up citations, in one style for each paper, and plain formulas."""
    is_numbered = Random(paper).random() < NUMBERED_STYLE

    def cited(run: re.Match[str]) -> str:
        numbers = re.findall(r"\d+", run[0])
        if is_numbered:
            return f"[{', '.join(numbers)}]"
        return f"({'; '.join(_author_and_year(Random(paper + number)) for number in numbers)})"

    text = _MATHS.sub(_plain_maths, text.removeprefix("FLOAT SELECTED: "))
    text = _NUMBERED.sub(lambda found: str(int(found[1] or found[2]) % 7 + 1), text)
    text = _FORMULA.sub(lambda found: "xnkwd"[int(found[1]) % 5], text)
    return " ".join(re.sub(r" ([,.;)])(?!\w)", r"\1", _CITATIONS.sub(cited, text)).split())


def trimmed(answer: str) -> str:
    """An answer without the placeholders and punctuation at its ends."""
    pieces = re.findall(r"BIBREF\d+|\w+|\W", answer)
    kept = [at for at, piece in enumerate(pieces) if not _EDGE.fullmatch(piece)]
    return "".join(pieces[kept[0] : kept[-1] + 1]) if kept else ""


def without_placeholders(answer: str) -> str:
    """An answer as it is scored, since no PDF has its placeholders."""
    return _ANY.sub(" ", answer)


def _author_and_year(random: Random) -> str:
    name = "".join(random.choices(_SYLLABLES, k=2)).capitalize()
    return f"{name}{random.choice([' et al.', ' et al.', ''])}, {random.randint(2003, 2019)}"


def _plain_maths(found: re.Match[str]) -> str:
    formula = found[1]
    for command, symbol in _SYMBOLS.items():
        formula = formula.replace(command, symbol)
    return _MARKUP.sub("", formula)
