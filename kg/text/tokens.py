"""The one tokeniser, and what counts as a content word."""

import re
from bisect import bisect_left
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from nsqa.kg.text.affixes import rules
from nsqa.kg.text.normalise import JOINERS, fold, is_shouted, lemma
from nsqa.kg.text.science import SIGNED, TWO_LEMMAS
from nsqa.kg.text.splitting import split

# Closed classes only. spaCy's stop list would also lose "first", "two", "less" and "call".
FUNCTION_WORDS = frozenset(
    """
    a an the this that these those each every either neither any some such both all another
    i me my mine myself we us our ours ourselves you your yours he him his himself she her hers
    herself it its itself they them their theirs themselves
    what which who whom whose when where why how whether whereas while
    am is are was were be been being do does did doing have has had having
    can could may might must shall should will would
    and or but nor if then than so as because although though however thus therefore also
    of in on at to for from by with without into onto upon about over under between among
    through throughout during against via per within across along toward towards
    not no there here very too 's 're 've 'll 'd 'm n't
    """.split()  # noqa: SIM905
)

# Splitting takes quadratic time over a run without spaces, so long runs are cut.
_CHUNK = re.compile(r"\S{1,256}\s*")
_LONGEST_CACHED = 300
# A word between common marks. Most chunks with a mark are such, and need no search for rules.
_PLAIN = re.compile(r'([("]?)([A-Za-z]+[a-z])([.,;:?!)"]?)')
_CAPITALS = re.compile(r"[A-Z][A-Z]++(?:[ -][A-Z]++)++")
_NUMBERED_NAME = re.compile(r"([A-Z][A-Za-z]*[A-Z])(\d+)")  # IL6, which is also written IL-6


class Word(NamedTuple):
    """A token. Only content words are linked."""

    text: str
    lemma: str
    is_content: bool
    twin: str = ""  # a second term that it may stand for: "leave" for "leaves"


class Tokens(NamedTuple):
    """A text's tokens, and the offset at which each begins."""

    words: list[Word]
    starts: list[int]


def tokenise(text: str) -> Tokens:
    """The words and marks of a text, with their character offsets. White space is no token."""
    stripped = text.lstrip()
    if not (chunks := _CHUNK.findall(stripped)):
        return Tokens([], [])
    # Long stretches of white space would bloat the cache.
    measure = _measured if max(map(len, chunks)) <= _LONGEST_CACHED else _measured.__wrapped__
    split_up, steps = zip(*map(measure, chunks), strict=True)
    words = list(chain.from_iterable(split_up))
    starts = list(accumulate(chain.from_iterable(steps), initial=len(text) - len(stripped)))
    starts.pop()
    for run in _CAPITALS.finditer(text):
        span = slice(bisect_left(starts, run.start()), bisect_left(starts, run.end()))
        if is_shouted(word.text for word in words[span]):
            words[span] = map(_unshouted, words[span])
    return Tokens(words, starts)


def content_lemmas(term: str) -> tuple[str, ...]:
    """The words of a normalised term that a text has as content words."""
    words = term.split(" ")
    if len(words) == 1:
        return (term,)
    return tuple(w for w in words if w not in FUNCTION_WORDS and any(map(str.isalnum, w)))


def _unshouted(word: Word) -> Word:
    if not (word.lemma.isupper() or word.lemma in FUNCTION_WORDS):
        return word
    return _word(word.text.lower())._replace(text=word.text, twin=word.lemma)


@lru_cache(maxsize=1 << 17)
def _measured(chunk: str) -> tuple[tuple[Word, ...], tuple[int, ...]]:
    """The words of a run and the space after it, and how far each is from the next."""
    words = _split(chunk.rstrip())
    if len(words) == 1:
        return words, (len(chunk),)
    steps = [len(word.text) for word in words[:-1]]
    return words, (*steps, len(chunk) - sum(steps))


def _split(chunk: str) -> tuple[Word, ...]:
    if chunk.isascii() and chunk.isalpha():  # no rule splits these
        return (_word(chunk),)
    if (plain := _PLAIN.fullmatch(chunk)) and plain[2] + plain[3] not in rules().exceptions:
        return tuple(map(_word, filter(None, plain.groups())))
    words: list[Word] = []
    for n, piece in enumerate(SIGNED.split(chunk)):
        words += map(_word, [piece] if n % 2 else split(piece))
    for at, (word, after) in enumerate(pairwise(words)):
        if fold(after.text) == "n't":  # the "ca" of "can't" is no calcium
            words[at] = word._replace(is_content=False)
        elif after.text in JOINERS and at + 2 < len(words):
            name = word.text + words[at + 2].text
            if word.text.isalpha() and _NUMBERED_NAME.fullmatch(name):
                words[at] = word._replace(twin=lemma(name))
    return tuple(words)


@lru_cache(maxsize=1 << 16)
def _word(text: str) -> Word:
    is_acronym = len(text) > 1 and text.isalpha() and text.isupper()  # US, IT, WHO
    is_open_class = is_acronym or fold(text) not in FUNCTION_WORDS
    return Word(text, lemma(text), is_open_class and any(map(str.isalnum, text)), _twin(text))


def _twin(text: str) -> str:
    if parts := _NUMBERED_NAME.fullmatch(text):
        return f"{lemma(parts[1])} {parts[2]}"
    if len(text) > 3 and text.endswith("+") and text[:-1].isalpha():  # "BERT+ CRF", "HIV+"
        return lemma(text[:-1])
    _, *others = TWO_LEMMAS.get(text.lower(), ("",))
    return "".join(map(lemma, others))
