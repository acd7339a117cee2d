"""A sentence's words, each with a one-letter tag that comes from word lists and endings alone.

    N  name: BERT, Penn       n  noun or unknown word    s  plural        g  -ing form
    j  adjective: statistical v  vague one: different    q  number        a  a, an
    d  the, our, this         c  and, or                 b  is, are       f  of
    o  other                  u  use, adopt              w  we, can       A  as
    E  such as, e.g.          I  including, like         K  called        C  compare with
    p  preposition            x  whatever else ends a phrase

Commas, colons, full stops and brackets stand for themselves. Citations are dropped.
"""

import calendar
import re
from functools import lru_cache
from typing import NamedTuple

from nsqa.kg.text.normalise import is_word, lemma

_WORDS = {
    "a": "a an another",
    "d": "the our their its this these those his her",
    "c": "and or & as_well_as and/or",
    "b": "is are was were",
    "f": "of",
    "o": "other",
    "w": "we they can cannot could may might must shall should will would",
    "A": "as",
    "E": "such_as e.g. e.g eg for_example for_instance namely viz.",
    "I": "including like include includes especially notably i.e. i.e",
    "K": "called named termed dubbed known_as referred_to_as",
    "C": "compare_with compare_against outperforms outperform",
    "u": """use uses used using adopt adopts adopted employ employs employed choose chose utilize
        utilized select selected report consider""",
    "q": """two three four five six seven eight nine ten several many various some both all most few
        multiple numerous""",
    "v": """new novel large small big good best better simple common popular different similar same
        recent previous current standard strong main major important first second third last next
        further traditional original state-of-the-art state-of-art well-known existing following
        available own whole final additional specific certain larger smaller simpler largest typical
        possible particular efficient relevant basic key related competitive representative famous
        prominent notable distinct diverse above-mentioned aforementioned widely-used challenging
        powerful useful effective proposed large-scale high-quality essential crucial critical
        widely commonly publicly freely recently widely_used commonly_used""",
    "j": """high low higher lower early single full general natural open free public complex deep
        online local""",
    "p": """in on at to for from by with without into onto upon about over under between among
        through throughout during against via per within across along toward towards after before
        above below beyond despite around versus vs vs. based_on""",
    "x": """i you he she it them us itself themselves one ones each every either neither any no not
        nor but if then than so because although though however thus therefore hence also that which
        who whom whose what when where why how whether whereas while since until unless up out off
        down am be been being do does did have has had having there here very too more less much
        such even just only still yet often well rather quite now already always never sometimes
        henceforth instead together due etc etc. et al al. others moreover furthermore according
        alone able present presents shown made took taken given gave got found learnt built known
        seen done written drawn chosen ran""",
}
_VERBS = frozenset(
    """
    see show propose introduce describe provide contain consist comprise achieve obtain perform
    require allow make take give get find apply compare evaluate consider learn generate predict
    improve represent become remain seem suggest indicate demonstrate develop create build explore
    investigate involve follow rely tend produce compute extract identify incorporate capture
    combine cover yield help enable reduce add lead exist occur appear define denote refer employ
    utilize leverage exploit implement examine analyze analyse detect encode handle ignore remove
    conduct collect assess observe affect depend offer reveal serve try keep run need come go aim
    avoid increase fail belong vary differ
    """.split()  # noqa: SIM905
)
# Nouns that end like something else.
_NOUNS = frozenset(
    """
    metric topic logic heuristic statistic antibiotic characteristic objective alternative archive
    derivative adjective library dictionary vocabulary summary family assembly anomaly embedding
    setting learning encoding string
    """.split()  # noqa: SIM905
)
_MONTHS = frozenset(calendar.month_name)
_SINGULAR = ("ss", "us", "is", "'s", "’s")
_PLURALS = frozenset(("corpora", "criteria", "bacteria", "phenomena", "fungi", "taxa"))
_TAGS = {word.replace("_", " "): tag for tag, words in _WORDS.items() for word in words.split()}
_TAGS |= {mark: mark for mark in ",:.()"} | {";": "."}

_PHRASES = "|".join(
    re.escape(word) for word in sorted(_TAGS, reverse=True) if re.search(r"\w[ .]", word)
)
_TOKEN = re.compile(
    rf"""
    \[[^\[\]]{{0,80}}\] | \((?=[^()]{{0,200}},\s(?:19|20)\d\d[a-z]?[;)])[^()]*\)  # citations
    | \((?:\d\d?|[a-h]|i{{1,3}}|iv|v)\)  # the marks of a list
    | ( (?i:{_PHRASES})(?!\w) | \w++(?:[-‐–.'’/@&+]\w++)*+[+\#]*+ | [^\s"“”‘’`'] )
    """,
    re.X,
)
_AFTER_SUBJECT = re.compile(r"(?<=w)[nj]")  # a verb, whatever else it can be: "we tune"
_ADJECTIVE = re.compile(
    r".{2,}(?:[^e]ed|ous|ful|less|ible|[^t]able|ical|ional|[^d]ual|ive|ic|ary|-level|-like|-source)"
)


class Tagged(NamedTuple):
    """A sentence's words, and a string that has a tag for each."""

    words: list[str]
    tags: str


def tagged(sentence: str) -> Tagged:
    """The words of a sentence whose white space is single spaces, and their tags."""
    words = list(filter(None, _TOKEN.findall(sentence)))
    tags = list(map(_tag, words))
    # A capital says nothing at the start of a sentence, unless a name goes on.
    if tags[:1] == ["N"] and tags[1:2] != ["N"] and _is_plain(words[0]):
        tags[0] = _tag(words[0].lower())
    return Tagged(words, _AFTER_SUBJECT.sub("x", "".join(tags)))


def _is_plain(word: str) -> bool:
    return word[1:].islower() and (word.endswith("ly") or all(map(is_word, word.split("-"))))


@lru_cache(maxsize=1 << 16)
def _tag(word: str) -> str:
    lower = word.lower()
    if lower in _TAGS and not (len(word) > 1 and word.isupper()):
        return "N" if _TAGS[lower] in "jv" and word != lower else _TAGS[lower]
    if not any(map(str.isalpha, word)):
        return "q" if word.isdigit() else "x"
    if len(word) == 1 or word in _MONTHS:
        return "N" if word.isupper() else "x"
    if word.endswith(("-based", "-level", "-specific", "-like", "-trained", "-dimensional")):
        return "j"
    if word.endswith("ly") and len(word) > len("Italy") + 2 and word not in _NOUNS:
        return "x"
    if word != lower or (word[0].isalpha() and any(map(str.isdigit, word))):
        return "N"
    return "n" if word in _NOUNS else _common_tag(word)


def _common_tag(word: str) -> str:
    if _ADJECTIVE.fullmatch(word):
        return "j"
    last = word.rpartition("-")[2]
    if word.endswith("ly") or word in _VERBS or lemma(word) in _VERBS:
        return "x"
    if word.endswith("ing"):
        return "g"
    is_plural = last.endswith("s") and not last.endswith(_SINGULAR) and lemma(last) != last
    return "s" if is_plural or word in _PLURALS else "n"
