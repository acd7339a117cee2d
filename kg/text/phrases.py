"""A sentence's words, each with a one-letter tag, found from word lists and endings alone.

    N  name: BERT, Penn        n  noun or unknown word    s  plural
    j  modifier: large, tuned  q  number or quantifier    a  a, an
    d  the, our, this          c  and, or                 b  is, are
    f  of                      o  other                   u  use, adopt
    A  as                      E  such as, e.g.           I  including, like
    K  called                  w  we                      x  anything that ends a phrase

Commas, colons and brackets stand for themselves. Citations are dropped.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from nsqa.kg.text.normalise import is_word, lemma

_LISTS = {
    "a": "a an another",
    "d": "the our their its this these those his her",
    "c": "and or & as_well_as and/or",
    "b": "is are was were",
    "f": "of",
    "o": "other",
    "u": """use uses used using adopt adopts adopted employ employs employed choose chose utilize
        utilized select""",
    "A": "as",
    "w": "we",
    "E": "such_as e.g. e.g eg for_example for_instance namely viz.",
    "I": "including like include includes especially notably i.e. i.e",
    "K": "called named termed dubbed known_as referred_to_as",
    "q": """two three four five six seven eight nine ten several many various some both all most few
        multiple numerous""",
    "j": """new novel large small big high low good best better simple common popular different
        similar same recent previous current standard strong main major important first second
        third last next further early traditional original state-of-the-art well-known existing
        following available own single full whole final additional specific certain able likely
        larger smaller higher lower simpler largest general typical natural possible particular
        efficient relevant present open free public complex basic key""",
    "x": """i you he she it they them us itself themselves one ones each every either neither any no
        not nor but if then than so because although though however thus therefore hence also
        that which who whom whose what when where why how whether whereas while since until unless
        in on at to for from by with without into onto upon about over under between among through
        throughout during against via per within across along toward towards after before above
        below beyond despite around up out off down versus vs vs. am be been being do does did
        have has had having can cannot could may might must shall should will would there here very
        too more less much such even just only still yet often well rather quite now already always
        never instead together due etc etc. et al al. others moreover furthermore further given
        according respectively alone see show shows shown showed propose proposes introduce
        introduces describe describes provide provides contain contains consist consists achieve
        achieves obtain obtains outperform outperforms perform performs require requires allow
        allows make makes made take takes took taken give gives gave get gets got find finds found
        apply applies compare compares evaluate evaluates consider considers learn learns learnt
        generate generates predict predicts improve improves represent represents become becomes
        remain remains seem seems suggest suggests indicate indicates demonstrate demonstrates
        develop develops create creates build builds built explore explores investigate involve
        involves follow follows rely relies tend tends produce produces compute computes extract
        identify identifies incorporate incorporates capture captures combine combines presents
        cover covers yield yields help helps enable enables reduce reduces add adds lead leads
        exist exists occur occurs appear appears define defines denote denotes refer refers
        employing utilizes utilizing leverage leverages exploit exploits implement implements
        examine analyze analyse detect encode encodes handle handles ignore remove removes conduct
        collect assess observe affect affects depend depends offer offers reveal reveals serve
        serves known seen done written drawn chosen try keep run ran need needs""",
}
_TAGS = {
    word.replace("_", " "): tag for tag, words in _LISTS.items() for word in words.split()
} | {mark: mark for mark in ",:()"} | {";": ";"}  # fmt: skip
_PHRASES = "|".join(
    re.escape(word).replace(r"\ ", r"\s") for word in _TAGS if re.search("[ .]", word)
)
_YEAR = r"(?:19|20)\d\d[a-z]?\b"
_TOKEN = re.compile(
    rf"""
    (?: \[[^\[\]]{{0,80}}\] | \((?=[^()]{{0,200}}{_YEAR}[^()]{{0,20}}\))[^()]*\) | BIBREF\d+ )
    | ( (?i:{_PHRASES})(?!\w) | \w++(?:[-‐–.'’/@&]\w++)*+\+*+ | [^\s"“”‘’`'] )
    """,
    re.X,
)
_MODIFIER = re.compile(
    r".{3,}(?:[^e]ed|ous|ful|less|ible|[^ti]able|ical|ional|ual|ive|ic|ary|-\w+ing)"
)
_NOUNS = frozenset(
    """
    metric topic logic heuristic statistic antibiotic characteristic objective alternative
    derivative archive adjective library dictionary vocabulary summary family assembly anomaly
    """.split()  # noqa: SIM905
)


class Tagged(NamedTuple):
    """A sentence's words, and a string that has a tag for each."""

    words: list[str]
    tags: str


def tagged(sentence: str) -> Tagged:
    """The sentence's words and their tags."""
    words = list(filter(None, _TOKEN.findall(sentence)))
    tags = list(map(_tag, words))
    # A capital says nothing at the start of a sentence, unless a name goes on.
    if tags[:1] == ["N"] and tags[1:2] != ["N"] and _is_plain(words[0]):
        tags[0] = _tag(words[0].lower())
    return Tagged(words, "".join(tags))


def _is_plain(word: str) -> bool:
    return word[1:].islower() and all(map(is_word, word.split("-")))


@lru_cache(maxsize=1 << 16)
def _tag(word: str) -> str:
    lower = " ".join(word.lower().split())
    if lower in _TAGS and not (len(word) > 1 and word.isupper()):
        return "N" if _TAGS[lower] == "j" and word != lower else _TAGS[lower]
    if not any(map(str.isalpha, word)):
        return "q" if word.isdigit() else "x"
    if len(word) == 1:
        return "N" if word.isupper() else "x"
    if word.endswith(("-based", "-level", "-specific", "-like", "-trained", "-dimensional")):
        return "j"
    if word != lower or (any(map(str.isdigit, word[1:])) and word[0].isalpha()):
        return "N"
    if word in _NOUNS:
        return "n"
    if word.endswith("ly"):
        return "x"
    if _MODIFIER.fullmatch(word):
        return "j"
    last = word.rpartition("-")[2]
    is_plural = last.endswith("s") and not last.endswith(("ss", "us", "is")) and lemma(last) != last
    return (
        "s"
        if is_plural or word in ("corpora", "criteria", "bacteria", "phenomena", "media")
        else "n"
    )
