"""New questions from a context alone: a noun phrase is left out of its sentence and asked for."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random
from typing import NamedTuple

from nsqa.kg.matcher import Text
from nsqa.kg.normalise import JOINERS
from nsqa.kg.tokens import Word

WORDS_IN_ANSWER = range(2, 5)
REACH = (4, 14)  # tokens kept on each side of the gap
LEAST_CLUES = 3
IN_PLACE = 0.15
DETERMINERS = frozenset("a an the this these our its their each some".split())  # noqa: SIM905
PREPOSITIONS = frozenset(
    "of in on at for from by with into over under between among through during against".split()  # noqa: SIM905
)


class Gap(NamedTuple):
    sentence: range
    answer: range


def gaps(context: Text) -> list[Gap]:
    """Runs of content words that are noun phrases by their looks; nothing here is tagged."""
    words, found, start = context.words, [], 0
    for end in (at for at, word in enumerate(words) if word.text == "." or at == len(words) - 1):
        sentence, start = range(start, end), end + 1
        if sum(words[at].is_content for at in sentence) >= LEAST_CLUES + max(WORDS_IN_ANSWER):
            found += [Gap(sentence, phrase) for phrase in _noun_phrases(words, sentence)]
    return found


def _noun_phrases(words: Sequence[Word], sentence: range) -> Iterator[range]:
    def is_inside(at: int) -> bool:
        return words[at].is_content or words[at].text in JOINERS

    for inside, group in groupby(sentence, is_inside):
        run = list(group)
        opener = words[run[0] - 1].text.lower() if run[0] > sentence.start else "the"
        # A word in -s that does not end its run is a verb, or a plural before one.
        verbs = [at for at in run[:-1] if words[at].text.endswith("s") and _is_inflected(words[at])]
        if not inside or len(verbs) > 1:
            continue
        first, last = run[0], run[-1]
        if opener in DETERMINERS or opener in PREPOSITIONS:
            parts = (
                [range(first, verbs[0]), range(verbs[0] + 1, last + 1)]
                if verbs
                else [range(first, last + 1)]
            )
        elif verbs or opener in ("we", "to", "can"):
            parts = [range((verbs or [first])[0] + 1, last + 1)]
        else:
            parts = [range(first, last + 1)] * (opener in ("and", ","))
        for part in parts:
            spoken = [words[at].text for at in part if words[at].is_content]
            is_whole = bool(part) and words[part[0]].is_content and words[part[-1]].is_content
            if (
                is_whole
                and len(spoken) in WORDS_IN_ANSWER
                and not spoken[-1].endswith(("ed", "ly"))
            ):
                yield part


def _is_inflected(word: Word) -> bool:
    return word.text.islower() and word.text != word.lemma


def ask_for(context: Text, gap: Gap, random: Random) -> str:
    """The words around the gap, as a question."""
    tokens, (sentence, answer) = context.tokens, gap
    left = tokens[max(sentence.start, answer.start - random.randint(*REACH)) : answer.start]
    right = tokens[answer.stop : min(sentence.stop, answer.stop + random.randint(*REACH))]
    if left and left[-1].lower() in DETERMINERS:
        left.pop()
    if "," in left[:3] or (len(left) < 5 and "," in left):  # an opening such as "In this paper,"
        left = left[left.index(",") + 1 :]
    if not left:
        words = ["What", *right]
    elif random.random() < IN_PLACE:
        words = [*left, "what", *right[: random.randint(0, len(right))]]
    elif left[-1] in ("and", "or") and len(left) > 4:
        words = [
            random.choice(("Besides", "Apart from", "Along with")),
            *left[-3:-1],
            ",",
            "what",
            "does",
            *left[:-3],
            *right,
        ]
    elif right[:1] in (["and"], ["or"]):
        words = [
            random.choice(("Besides", "Apart from", "Along with")),
            *right[1:4],
            ",",
            "what",
            "does",
            *left,
        ]
    elif left[-1] in PREPOSITIONS and random.random() < 0.5:
        words = [left[-1], "what", "does", *left[:-1], *right]
    else:
        words = ["What", random.choice(("does", "do", "is")), *left, *right]
    return " ".join([words[0][0].upper() + words[0][1:], *words[1:], "?"])
