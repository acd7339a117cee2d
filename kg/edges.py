"""An edge as it is shown to users, with where it came from."""

from typing import NotRequired, TypedDict


class Evidence(TypedDict):
    """An edge's source. One that was learnt also has its paper and sentence."""

    source: str
    paper: NotRequired[str]
    sentence: NotRequired[str]


class Neighbour(Evidence):
    """An edge of a term that was looked up. It reads "TERM relation term"."""

    relation: str
    term: str
    weight: float
    spelling: NotRequired[str]


class Step(Evidence):
    """One edge of a chain. It reads "head relation tail"."""

    head: str
    relation: str
    tail: str
    weight: float
    head_spelling: NotRequired[str]
    tail_spelling: NotRequired[str]


def spelt(key: str, spelling: str, term: str) -> dict[str, str]:
    """A source's spelling of a term under this key, or nothing if it is the term itself."""
    shown = " ".join(spelling.replace("_", " ").split()).removeprefix("the ")
    return {} if shown == term else {key: shown}


def evidence(source: str, paper: str | None = None, sentence: str | None = None) -> Evidence:
    """The evidence in a stored row."""
    if paper is None:
        return Evidence(source=source)
    return Evidence(source=source, paper=paper, sentence=sentence or "")
