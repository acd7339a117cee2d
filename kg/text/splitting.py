"""Splitting a run of characters by spaCy's English rules, into the tokens that spaCy gives."""

import re

from nsqa.kg.text.affixes import rules

_MARK = re.compile("[.'’]")
_LONGEST_EXCEPTION = 3  # tokens, as the other rules cut it


def split(chunk: str) -> list[str]:
    """The tokens of a text that has no white space."""
    exceptions = rules().exceptions
    tokens = _by_affixes(chunk, exceptions)
    if len(tokens) < 2 or not _MARK.search(chunk):
        return tokens
    # An exception may only show once the rest is cut: the "e.g." of "and/e.g.".
    spans = [
        range(start, end)
        for start in range(len(tokens))
        for end in range(start + 2, min(start + _LONGEST_EXCEPTION, len(tokens)) + 1)
        if (text := "".join(tokens[start:end])) in exceptions
        and _by_affixes(text, {}) == tokens[start:end]
    ]
    pieces, seen = [[token] for token in tokens], set[int]()
    for span in sorted(spans, key=len, reverse=True):
        if span[0] not in seen and span[-1] not in seen:
            whole = exceptions["".join(tokens[span.start : span.stop])]
            pieces[span.start : span.stop] = [whole] + [[]] * (len(span) - 1)
        seen.update(span)
    return [token for piece in pieces for token in piece]


def _by_affixes(text: str, exceptions: dict[str, list[str]]) -> list[str]:
    prefix, suffix, infix, _ = rules()
    before, after = list[str](), list[str]()
    while text and text not in exceptions:
        head = found[0] if (found := prefix.match(text)) else ""
        rest = text[len(head) :]
        tail = found[0] if rest not in exceptions and (found := suffix.search(rest)) else ""
        if not (head or tail):
            break
        if text.removesuffix(tail) in exceptions:
            head = ""
        before.append(head)
        after.append(tail)
        text = text[len(head) : len(text) - len(tail)]
    if text in exceptions:
        before += exceptions[text]
    else:
        start = 0
        for found in infix.finditer(text):
            if found.start():
                before += text[start : found.start()], found[0]
                start = found.end()
        before.append(text[start:])
    return list(filter(None, before + after[::-1]))
