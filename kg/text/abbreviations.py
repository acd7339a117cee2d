"""Abbreviations that a text defines: "Ant Colony Optimization (ACO)", with or without brackets."""

from collections.abc import Iterator, Sequence

from nsqa.kg.text.normalise import JOINERS, fold
from nsqa.kg.text.tokens import Word

LONGEST = 10


def definitions(words: Sequence[Word]) -> Iterator[tuple[Word, Sequence[Word]]]:
    """Each short form, with the words before it that spell it out."""
    for at, short in enumerate(words):
        text = short.text
        if text.islower() or text[1:].islower() or len(text) > LONGEST:
            continue
        if at < 2 or sum(map(str.isupper, text)) < 2:
            continue
        bracketed = words[at - 1].text == "("
        end = at - bracketed
        letters = "".join(filter(str.isalpha, fold(text.removesuffix("s"))))
        parts: list[Word] = []
        for start in range(end - 1, max(end - 3 * len(letters), 0) - 1, -1):
            word = words[start]
            if word.text in JOINERS:
                continue
            if not word.text.isalnum() or word.lemma == short.lemma:
                break
            parts.insert(0, word)
            # Without brackets one word is too little evidence: "internet IT".
            is_whole = word.is_content and (bracketed or (len(parts) > 1 and parts[-1].is_content))
            if is_whole and _spells(letters, parts):
                yield short, words[start:end]
                break


def _spells(letters: str, words: Sequence[Word]) -> bool:
    """Whether each content word gives its initial, and perhaps later letters, in order."""
    spelt = {0}  # how many letters the words so far can account for
    for word in words:
        text = fold(word.text)
        further = set() if word.is_content else set(spelt)
        for count in spelt:
            if letters[count : count + 1] == text[:1]:
                rest = iter(text[1:])
                further.add(count := count + 1)
                while count < len(letters) and letters[count] in rest:
                    further.add(count := count + 1)
        spelt = further
    return len(letters) in spelt
