"""The one normaliser: a word to its lemma, a term to its lemmas."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

from simplemma.strategies import DefaultDictionaryFactory

# ConceptNet leaves these out of its terms, so phrases are matched without them.
ARTICLES = frozenset({"a", "an", "the"})
JOINERS = "-_‐‑"
# What the tokeniser splits off inside a term.
SPLITTERS = JOINERS + "–/"
POSSESSIVE = "'s"
_BETWEEN_WORDS = re.compile(rf"(?:['’]s\b|(?<=s)['’](?!\w)|[\s{re.escape(SPLITTERS)}])+", re.I)
_PLURAL_ACRONYM = re.compile(r"[A-Z0-9]*[A-Z][A-Z0-9]*[A-Z]s")
_INVISIBLE = ("Mn", "Cf")

# Endings of words that the dictionary lacks, tried in order; the stem must be a known word.
_ENDINGS = (
    ("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""),
    ("ing", "e"), ("ing", ""), ("ed", "e"), ("ed", ""),
)  # fmt: skip
_SINGULAR_ENDINGS = ("ss", "us", "is", "ics", "os", "as")
_SHORTEST_STEM = 4
_LONGEST_ACRONYM = 5


@cache
def _dictionary() -> Mapping[str, str]:
    return DefaultDictionaryFactory().get_dictionary("en")


def is_word(text: str) -> bool:
    """Whether the dictionary has this word."""
    return fold(text) in _dictionary()


def fold(word: str) -> str:
    """Lower case, without accents, ligatures or soft hyphens."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.replace("’", "'")).casefold()
    kept = "".join(c for c in letters if unicodedata.category(c) not in _INVISIBLE)
    return unicodedata.normalize("NFC", kept)


@lru_cache(maxsize=1 << 16)
def lemma(word: str) -> str:
    """The form that a word shares with its inflections."""
    form = fold(word[:-1] if _PLURAL_ACRONYM.fullmatch(word) else word)
    if word.isupper() and len(word) <= _LONGEST_ACRONYM:
        return form  # HTTPS is no plural, and LED no past tense
    # To a fixed point, or "embeddings" (embedding) would miss "embedding" (embed).
    seen = []
    while form not in seen:
        seen.append(form)
        form = _step(form)
    return min(seen[seen.index(form) :])


def _step(form: str) -> str:
    if len(form) < 3 or not form.isalpha():
        return form
    known = _dictionary()
    if (found := known.get(form)) is not None:
        return fold(found) if found.isalpha() else form
    for ending, replacement in _ENDINGS:
        if form.endswith(ending) and not form.endswith("ss"):
            stem = form.removesuffix(ending) + replacement
            if len(stem) >= _SHORTEST_STEM and stem in known:
                return stem
    if len(form) > 3 and form.endswith("s") and not form.endswith(_SINGULAR_ENDINGS):
        return form[:-1]
    return form


def normalise(term: str) -> str:
    """The graph's spelling of a term: `Neural-Networks` gives `neural network`."""
    lemmas = [lemma(word) for word in _BETWEEN_WORDS.split(term) if word]
    # The last word is never an article: "vitamin A".
    return " ".join([word for word in lemmas[:-1] if word not in ARTICLES] + lemmas[-1:])


def respell(term: str) -> str:
    """A spelling that keeps a normalised term as it is: `https` was the acronym, no plural."""
    return " ".join(word if lemma(word) == word else word.upper() for word in term.split(" "))


def spellings(term: str) -> list[str]:
    """Where to look for a typed term: as an acronym first, if it could be one."""
    return list(dict.fromkeys((normalise(term), normalise(term.lower()))))
