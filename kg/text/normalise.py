"""The one normaliser: a word to its lemma, a term to its lemmas."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from simplemma.strategies import DefaultDictionaryFactory

from nsqa.kg.text.science import NUMBERS, SIGNED, TWO_LEMMAS, spell_greek

# ConceptNet leaves these out of its terms, so phrases are matched without them.
ARTICLES = frozenset({"a", "an", "the"})
JOINERS = "-_‐‑"
# What the tokeniser splits off inside a term.
SPLITTERS = JOINERS + "–/"
BRACKETS = "()[]"
POSSESSIVE = "'s"
_BETWEEN_WORDS = re.compile(rf"(?:['’]s\b|(?<=s)['’](?!\w)|[\s{re.escape(SPLITTERS)}])+", re.I)
_PLURAL_ACRONYM = re.compile(r"[A-Z0-9]*[A-Z][A-Z0-9]*[A-Z]s")
# How an English word can begin. The dictionary also has "cpu" and "rpm", which are no such words.
_SPOKEN = re.compile(r"(?=.*[aeiouy])(?:[aeiouy]|.[aeiouyhlrw]|s[ckmnpqt]|[gk]n)")
_NO_BRACKETS = str.maketrans(BRACKETS, " " * len(BRACKETS))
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
def dictionary() -> Mapping[str, str]:
    """Each known form's lemma. It is loaded on first use."""
    return DefaultDictionaryFactory().get_dictionary("en")


def is_word(text: str) -> bool:
    """Whether the dictionary has this word."""
    return fold(text) in dictionary()


def fold(word: str) -> str:
    """Lower case, without accents, ligatures or soft hyphens."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.replace("’", "'")).casefold()
    kept = "".join(c for c in letters if unicodedata.category(c) not in _INVISIBLE)
    return unicodedata.normalize("NFC", kept)


@lru_cache(maxsize=1 << 16)
def lemma(word: str) -> str:
    """The form that a word shares with its inflections: lower case, but for acronyms like LOT."""
    if not word.islower() and _PLURAL_ACRONYM.fullmatch(word):
        word = word[:-1]
    form = fold(word)
    if not form.isascii() and (spelt := spell_greek(form)) != form:
        return spelt
    if word.isupper() and len(word) <= _LONGEST_ACRONYM:
        # HTTPS is no plural, and LED no past tense.
        return form.upper() if _is_everyday(form) else form
    if form in TWO_LEMMAS:
        form = TWO_LEMMAS[form][0]
    # To a fixed point, or "embeddings" (embedding) would miss "embedding" (embed).
    seen = [form]
    while (form := _step(form)) not in seen:
        seen.append(form)
    if form != seen[-1]:
        form = min(seen[seen.index(form) :])
    return NUMBERS.get(form, form)


def _is_everyday(form: str) -> bool:
    """Whether these letters are also a word in lower case, which their acronym does not mean."""
    return len(form) > 2 and dictionary().get(form, "").islower() and bool(_SPOKEN.match(form))


def is_shouted(words: Iterable[str]) -> bool:
    """Whether a run of words in capitals is a heading or the like, and no list of acronyms."""
    return sum(_is_everyday(fold(word)) for word in words) > 1


def is_lost_acronym(word: str) -> bool:
    """Whether a term from a source without capitals is rather an acronym: `aids` is not `aid`."""
    return word.upper() in dictionary() and lemma(word) not in (word, NUMBERS.get(word))


def _step(form: str) -> str:
    if len(form) < 3 or not form.isalpha():
        return form
    known = dictionary()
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
    if term.isalpha() and term.isascii():
        return lemma(term)
    words = _words(term)
    lemmas = list(map(lemma, words))
    if term.isupper() and is_shouted(words):
        lemmas = [lemma(form.lower()) if form.isupper() else form for form in lemmas]
    if ARTICLES.isdisjoint(lemmas):
        return " ".join(lemmas)
    # The last word is never an article, nor the A of "vitamin A deficiency".
    return " ".join(
        form
        for at, form in enumerate(lemmas)
        if form not in ARTICLES or at == len(words) - 1 or (at and words[at] == "A")
    )


def _words(term: str) -> list[str]:
    words = (term := term.replace("_", " ")).split()
    if term.isascii() and "".join(words).isalnum():  # most terms, which need no more
        return words
    pieces = enumerate(SIGNED.split(term.replace(", ", " , ")))
    term = " ".join(piece if n % 2 else piece.translate(_NO_BRACKETS) for n, piece in pieces)
    return [word for word in _BETWEEN_WORDS.split(term) if word]


def respell(term: str) -> str:
    """A spelling that keeps a normalised term as it is: `https` was the acronym, no plural."""
    spelling = " ".join(word.upper() if _had_capitals(word) else word for word in term.split(" "))
    # The article is dropped again. Without it, a term of acronyms would pass for a heading.
    return spelling if spelling == spelling.lower() else f"the {spelling}"


def _had_capitals(word: str) -> bool:
    # An older normaliser left number words and Greek letters alone. These may change.
    return (
        word == "a"
        or "(" in word
        or lemma(word) not in (word, NUMBERS.get(word), spell_greek(word))
    )


def spellings(term: str) -> list[str]:
    """Where to look for a typed term: as it is typed, in the other case, as IL6 or IL-6."""
    split = re.sub(r"(?<=[A-Za-z])(?=\d)", "-", term)
    joined = re.sub(rf"(?<=[A-Za-z])[ {re.escape(JOINERS)}](?=\d)", "", term)
    return list(dict.fromkeys(map(normalise, (term, term.lower(), term.upper(), split, joined))))
