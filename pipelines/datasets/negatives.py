"""Questions paired with contexts that do not answer them, to teach where not to answer."""

from collections.abc import Iterable, Iterator

from nsqa.pipelines.datasets.questions import Question, Unusable

NEIGHBOURS = (
    1,
    -1,
    2,
    -2,
    3,
    -3,
    4,
    -4,
)  # contexts near in the file are mostly on the same subject


def with_negatives(
    entries: Iterable[Question | Unusable], count: int
) -> Iterator[Question | Unusable]:
    """Each question, then the same with up to `count` nearby contexts that lack its answer."""
    listed = list(entries)
    contexts = list(dict.fromkeys(entry.context for entry in listed if isinstance(entry, Question)))
    places = {context: at for at, context in enumerate(contexts)}
    for entry in listed:
        yield entry
        if isinstance(entry, Question):
            nearby = (places[entry.context] + step for step in NEIGHBOURS)
            others = [
                contexts[at]
                for at in nearby
                if 0 <= at < len(contexts)
                and not any(a.text in contexts[at] for a in entry.answers)
            ]
            for number, context in enumerate(others[:count], 1):
                yield entry._replace(id=f"{entry.id}/not-{number}", context=context, answers=[])
