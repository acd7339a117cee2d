"""How well a short form's letters spell the words of a long form."""

import re
import unicodedata
from functools import lru_cache
from math import inf

SMALL_WORDS = frozenset(
    "a an the of and or in on at to for from by with without via per as into de".split()  # noqa: SIM905
)
# These never begin a long form, and rarely stand inside one.
CLAUSE_WORDS = frozenset(
    """
    is are was were be been has have had we that which this these those than but when while its
    their our using such
    """.split()  # noqa: SIM905
)

# What each liberty costs. Initials, in order and with no word skipped, cost nothing.
_NEXT_LETTER = 0.1  # the o in "CoV" for "coronavirus"
_INNER_LETTER = 0.4  # its V
_NO_INITIAL = 1.0  # a word that gives only later letters
_SKIPPED_SMALL = 0.15
_SKIPPED_PART = 0.3  # of a word with hyphens
_SKIPPED_WORD = 0.9
_SKIPPED_CLAUSE = 1.5
_UNSPELT_DIGIT = 1.2
_UNSPELT_LETTER = 1.45
_REORDERED = 1.3
_COMMA = 0.4
CLOSE, LOOSE = 0.89, 3.0  # limits on the sum; the first lets no whole word be skipped

_PART = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]")
_NUMBERS = {
    word: str(number)
    for words in ("one two three four five six seven eight nine", "first second third fourth fifth")
    for number, word in enumerate(words.split(), 1)
}
_GREEK = ("alpha", "beta", "gamma", "delta", "epsilon", "kappa", "lambda", "sigma", "theta")
_SYMBOLS = {"to": "2", "for": "4", "ii": "2", "iii": "3", "iv": "4"} | _NUMBERS


def cheapest_start(short: str, words: list[str], most: float) -> int | None:
    """The word from which on `words` spell the short form best, if that costs less than `most`."""
    letters = "".join(part[0] if part in _GREEK else part for part in _parts(short))
    if short[-1] == "s" and len(letters) > 2 and not short[-2].islower():
        letters = letters[:-1]
    size = len(letters)
    best, found = min(0.5 * size + 0.4, most), None
    unspelt = [_UNSPELT_DIGIT if letter.isdigit() else _UNSPELT_LETTER for letter in letters]
    # rest[i] is the least that the words seen so far, from the right, cost to spell letters[i:].
    rest = [sum(unspelt[at:]) for at in range(size + 1)]
    initials: list[str] = []
    for at in reversed(range(len(words))):
        word = words[at]
        parts = _parts(word)
        rest = [inf, *(cost + _COMMA * word.endswith(",") for cost in rest[1:])]
        for part in reversed(parts):
            rest = _with_part(letters, part, _skip_cost(part, len(parts)), rest)
        for index in reversed(range(1, size)):
            rest[index] = min(rest[index], rest[index + 1] + unspelt[index])
        if (key := word.lower()) not in SMALL_WORDS and key not in CLAUSE_WORDS:
            initials += (part[0] for part in parts)
            if size > 2 and len(initials) == size and sorted(initials) == sorted(letters):
                rest[0] = min(rest[0], _REORDERED)
            if rest[0] < best:
                best, found = rest[0], at
        if min(rest[1:]) >= best:
            break
    return found


def _with_part(letters: str, part: str, skip: float, rest: list[float]) -> list[float]:
    costs = [cost + skip for cost in rest]
    for first, letter in enumerate(letters):
        if _SYMBOLS.get(part) == letter:
            costs[first] = min(costs[first], rest[first + 1])
        place = part.find(letter)
        if place and not first:
            continue  # a long form begins with the first letter
        cost = _NO_INITIAL if place else 0.0
        after = first + 1
        while place >= 0:
            costs[first] = min(costs[first], cost + rest[after])
            if after == len(letters):
                break
            last, place = place, part.find(letters[after], place + 1)
            cost += _NEXT_LETTER if place == last + 1 else _INNER_LETTER
            after += 1
    return costs


def _skip_cost(part: str, parts: int) -> float:
    if part in SMALL_WORDS:
        return _SKIPPED_SMALL
    if part in CLAUSE_WORDS:
        return _SKIPPED_CLAUSE
    return _SKIPPED_PART if parts > 1 else _SKIPPED_WORD


@lru_cache(maxsize=1 << 14)
def _parts(word: str) -> tuple[str, ...]:
    """A word's runs of letters and of digits, in lower case, with Greek letters by name."""
    if not word.isascii():
        word = "".join(map(_latin, unicodedata.normalize("NFKD", word)))
    return tuple(part.lower() for part in _PART.findall(word))


def _latin(letter: str) -> str:
    name = unicodedata.name(letter, "")
    if name.startswith("GREEK"):
        return f" {name.rpartition(' ')[2].lower()} "
    return "" if unicodedata.combining(letter) else letter
