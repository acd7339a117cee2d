"""Is-a statements: "embeddings such as GloVe and fastText", "BERT, a language model"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nsqa.kg.text.phrases import tagged

# Nouns that, beside a name, say what it names: "the SQuAD dataset", but not "the BERT output".
_ROLES = frozenset(
    """
    dataset corpus benchmark treebank database lexicon ontology model baseline algorithm
    method approach architecture framework system toolkit tool library package software platform
    classifier parser tagger tokenizer optimizer embedding metric measure score test task language
    technique protocol assay gene protein enzyme kinase virus strain pathway telescope satellite
    questionnaire
    """.split()  # noqa: SIM905
)
# What may stand between the two, and the roles whose plural follows a single name.
_BETWEEN = frozenset("word language evaluation benchmark baseline data shared".split())  # noqa: SIM905
_PLURAL_ROLES = ("embeddings", "scores")
_OWNED = ("system", "platform", "protocol")  # a name before these is more often the owner's
# Nouns too empty to be a kind or a thing.
_EMPTY = frozenset(
    """
    thing way one type kind sort part example case result aspect issue point number set variety
    range lot bit majority subset step work study paper reason fact term word phrase form table
    figure fig section appendix equation detail item instance version variant extension modification
    generalization implementation combination collection group list piece pair time level value
    input output sentence token contribution difference condition situation scenario question
    """.split()  # noqa: SIM905
)
# These describe rather than name: "the English corpus", "Ekman's model", "the En-De task".
_DESCRIBING = re.compile(
    r"[A-Z][a-z]+(?:ese|ish|[ie]an|ic|al|ed|[^aeiou]i)|(?:Fren|Dut|Cze)ch|German|Greek|Hebrew|Thai"
    r"|.*(?:['’]s|-to-.*)|[A-Z][a-z][-–][A-Z][a-z]|.*English.*|[A-Z][a-z]?|\d+[A-Z]|High|Low|Best|Full|Baseline"
)

# The patterns are over the tags of `phrases`.
_NAME = r"N{1,5}+q?(?:\(N\))?"
_NAMED = rf"(?:d?v{{0,2}}[jn]?{_NAME}|d?[jnsg]{{1,4}}\(N\))"
_NAMES = rf"{_NAME}(?:(?:,{_NAME}){{0,8}},?cd?{_NAME})?"
_THING = r"[ad]?v?[jNng]{0,3}[Nnsg](?:(?<=N)q)?(?:\(N\))?"
_START = r"(?<![Nnjg])"
_END = r"(?![Nnsgf])"
_KIND = r"v{0,3}(?P<kind>(?:[jNn][jNngv]{0,4})?[ns])(?![Nns]|g[ns])"
_KINDS = r"(?P<kind>(?:[jNn][jNng]{0,2})?s)(?:\(N\))?"


def _list(item: str, fewest: int = 1) -> str:
    is_several = rf"(?={item}[,c])" if fewest > 1 else ""
    return rf"{is_several}(?P<things>{item}(?:,{item}){{0,15}}(?:,?c{item})?){_END}"


class _Pattern(NamedTuple):
    tags: re.Pattern[str]
    weight: float
    needs_role: bool


def _pattern(tags: str, weight: float, *, needs_role: bool = False) -> _Pattern:
    return _Pattern(re.compile(tags), weight, needs_role)


# A list of common nouns counts only where it plainly ends, or its last item may be cut short.
_CLOSED = r"(?:(?<=[N)])|(?=[.,)b]|$))"
BESIDE = 0.6  # the weight of a name that merely stands before its role
_PATTERNS = {
    "Ys such as X": _pattern(rf"{_KINDS}[,(]?E[,:]?{_list(_THING)}{_CLOSED}", 0.9),
    "Ys, including X": _pattern(rf"(?<![fpNnjg])(?<![fp]d){_KINDS}[,(]?I[,:]?{_list(_NAMED)}", 0.8),
    "X and other Ys": _pattern(
        rf"{_START}(?<![fp])(?<![fp]d)(?P<things>{_THING}),?cov?{_KINDS}{_END}", 0.8
    ),
    "two Ys: X and Z": _pattern(rf"qv{{0,2}}{_KINDS}[:(]{_list(_THING, 2)}{_CLOSED}", 0.8),
    "Ys: X and Z": _pattern(rf"{_KINDS}[:(b]{_list(_NAMED, 2)}", 0.8, needs_role=True),
    "two Ys, X and Z": _pattern(rf"qv{{0,2}}{_KINDS},{_list(_NAMED, 2)}", 0.8),
    "X is a Y": _pattern(rf"(?:^|(?<=[,:.]))(?P<things>{_NAMED})b(?:a|xfdq?){_KIND}", 0.9),
    "an X is a Y": _pattern(rf"^(?P<things>a?[jn]{{0,2}}n)ba{_KIND}", 0.7),
    "Xs are Ys": _pattern(rf"^(?P<things>[jn]{{0,2}}s)bv?{_KINDS}{_END}", 0.7),
    "compare with X": _pattern(rf"C{_list(_NAME)}(?P<kind>)", 0.5),  # unsaid: a baseline
    "X, which is a Y": _pattern(rf"{_START}(?P<things>{_NAME}),xba{_KIND}", 0.8),
    "X, a Y": _pattern(
        rf"(?<![Nnjga,])(?<!^[xp])(?<!^[xp]d)(?P<things>{_NAME})[,(:]a{_KIND}(?!b|,?ca)", 0.8
    ),
    "a Y called X": _pattern(rf"a{_KIND},?K(?P<things>{_NAMED}){_END}", 0.9),
    "use X as Y": _pattern(rf"u{_list(_NAMED)}A[adq]?{_KIND}", 0.8),
    "use x as Y": _pattern(rf"u{_list(_THING)}A[adq]?{_KIND}", 0.8, needs_role=True),
    "X is used as Y": _pattern(rf"^{_list(_NAMED)}buA[adq]?{_KIND}", 0.8),
    "as Y, we use X": _pattern(rf"^A[adq]?{_KIND},?wu{_list(_NAMED)}", 0.8),
    "the Y X": _pattern(
        rf"[ad]v{{0,3}}(?P<kind>[jn]{{0,3}}n),?(?P<things>{_NAME}){_END}", 0.7, needs_role=True
    ),
    "the X Y": _pattern(
        rf"(?<![Nnjgav])v?[jn]?(?P<things>{_NAMES})(?P<kind>n?[ns])(?![Nns])",
        BESIDE,
        needs_role=True,
    ),
}
_GOVERNING = re.compile(r"s[fp][adqvo]*$")
_ITEM = re.compile(r"[jNnsg][jNnsgq]*")


class Statement(NamedTuple):
    """That `thing` is a `kind`, and how far the wording can be trusted to mean so."""

    thing: str
    kind: str
    weight: float


def statements(sentence: str) -> Iterator[Statement]:
    """What a sentence, whose white space is single spaces, says is a kind of what."""
    words, tags = tagged(sentence)
    for pattern in _PATTERNS.values():
        for match in pattern.tags.finditer(tags):
            kind = " ".join(words[slice(*match.span("kind"))]) or "baseline"
            # In "traits of mammals, such as fur", the examples may belong to either noun.
            above = _GOVERNING.search(tags, max(match.start() - 5, 0), match.start())
            is_unsure = above is not None and _singular(words[above.start()]) not in _EMPTY
            if not _is_kind(kind, pattern.needs_role or is_unsure):
                continue
            items = _ITEM.finditer(tags, *match.span("things"))
            things = [" ".join(words[slice(*item.span())]) for item in items]
            if pattern.weight == BESIDE:
                things = _named_by(kind, things, is_list="c" in match["things"])
            yield from (
                Statement(thing, kind, pattern.weight) for thing in things if _is_thing(thing, kind)
            )


def head_noun(kind: str) -> str:
    """The end of a kind that can stand for all of it: "embeddings" for "word embeddings"."""
    return re.split(r"(?<!\bdata) ", kind)[-1]


def _is_kind(kind: str, needs_role: bool) -> bool:
    noun = _singular(head_noun(kind).replace(" ", ""))
    return noun not in _EMPTY and (not needs_role or noun in _ROLES)


def _is_thing(thing: str, kind: str) -> bool:
    first = _singular(thing.partition(" ")[0].lower())
    is_empty = (first in _EMPTY or first in _ROLES) and (" " not in thing or thing[-1].isdigit())
    return len(thing) > 1 and not is_empty and thing.lower() != kind.lower()


def _named_by(kind: str, names: list[str], *, is_list: bool) -> list[str]:
    """Those of the names before a role that fill it, and do not just say which one is meant."""
    *between, role = kind.split()
    is_plural = _singular(role) != role and role not in _PLURAL_ROLES
    if not _BETWEEN.issuperset(between) or (is_plural and not is_list) or role in _OWNED:
        return []
    if role.startswith("language"):
        return [name for name in names if name.istitle()]
    return [name for name in names if not _DESCRIBING.fullmatch(name)]


def _singular(noun: str) -> str:
    """Not the lemma, which would make a verb of "embedding"."""
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    return "corpus" if noun == "corpora" else re.sub(r"(?<=ch|us)es$|(?<![su])s$", "", noun)
