"""How science writes: signs that belong to a word, Greek letters, numbers and odd plurals."""

import re
import unicodedata

# Words that are one token with their signs. A plus between two words only joins them: BERT+CRF.
SIGNED = re.compile(
    r"""(
        (?<![^\W_]) (?:
            [A-Za-z][^\W_]*+ [+⁺⁻−]{1,2}+ (?![^\W_]|[+−])            # Ca2+, C++, Cl−
          | [A-Za-z]++ \d++ [+⁺⁻−] (?=[A-Z]++\d++[+⁺⁻−]|[A-Z]\b)     # CD4+CD25+, CD4+T
          | [A-Za-z]\# (?!\w)                                        # C#
          | [A-Za-z]++ \( (?: [A-Z] (?::[A-Z])? | [dD][A-Z] | [IV]{2,4} ) \)  # poly(A), Fe(III)
          | poly \( [a-z] (?::[a-z])? \)
        )
      | (?<=[A-Z0-9][A-Z]) [α-ω] (?!\w)                              # the α of TNFα
      | (?<=[^\W_]) \+ (?=[^\W_])
    )""",
    re.VERBOSE,
)

_NAMES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred""".split()  # noqa: SIM905
NUMBERS = dict(zip(_NAMES, map(str, (*range(20), *range(20, 101, 10))), strict=True))

# Forms of two words, the likelier in a term first. The dictionary gives only one of them.
TWO_LEMMAS = {
    "axes": ("axis", "axe"),
    "bases": ("base", "basis"),
    "calves": ("calf", "calve"),
    "diagnoses": ("diagnosis", "diagnose"),
    "ellipses": ("ellipse", "ellipsis"),
    "halves": ("half", "halve"),
    "leaves": ("leaf", "leave"),
    "lives": ("life", "live"),
    "shelves": ("shelf", "shelve"),
}

# One or two Greek letters. More are a Greek word, and the μ of μm is a unit's prefix.
_SYMBOLS = re.compile(r"(?<![α-ω])(?!μ[a-z])[α-ω]{1,2}(?![α-ω])")


def spell_greek(word: str) -> str:
    """A lower-case word with its Greek symbols written out: `κb` gives `kappab`."""
    return _SYMBOLS.sub(lambda symbols: "".join(map(_name, symbols[0])), word)


def _name(letter: str) -> str:
    return unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
