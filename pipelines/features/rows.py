"""From questions to shard rows: the work of one shard, wherever it runs."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from nsqa.kg.index import Index
from nsqa.kg.links import Link
from nsqa.kg.matcher import Matcher
from nsqa.kg.relations import RELATIONS
from nsqa.kg.reword import Reworder
from nsqa.kg.text.terms import Text
from nsqa.model.readers.example import GoldAnswer
from nsqa.pipelines.datasets.store import LABELS, TEXTS, StoredAnswer, labelled
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.schema import LINKS, NO_TOKEN, ROW_GROUP, SCHEMA, Coverage, Shard


class ShardMaker:
    """Matches imported questions with their contexts, also in `variants` rewordings."""

    def __init__(self, index: Index, vectors: Vectors | None = None, variants: int = 0) -> None:
        self.matcher = Matcher(index)
        self.reworder = Reworder(self.matcher, vectors)
        self.variants = variants

    def make(self, questions: pa.Table) -> Shard:
        """The shard of a row group of a split."""
        analyse, questions = self.matcher.analyse, labelled(questions)
        distinct = questions["context"].combine_chunks().dictionary_encode()
        contexts = list(map(analyse, distinct.dictionary.to_pylist()))
        owners = distinct.indices.to_pylist()

        wordings = [questions["question"].to_pylist()]
        asked = [list(map(analyse, wordings[0]))]
        keys = questions["question_key"].to_pylist()
        for variant in range(1, self.variants + 1):
            # Seeded by the question, so that no row depends on its shard or worker.
            seeds = (Random(f"{key} {variant}") for key in keys)
            wordings.append(list(map(self.reworder.reword, asked[0], seeds)))
            asked.append(list(map(analyse, wordings[-1])))
        links = self._link(contexts, owners, asked, questions["paper"].to_pylist())

        answers = [
            [_with_tokens(answer, contexts[owner]) for answer in listed]
            for listed, owner in zip(questions["answers"].to_pylist(), owners, strict=True)
        ]
        shared = {name: questions[name] for name in [*TEXTS, *LABELS]}
        shared |= {
            name: column.take(owners) for name, column in _tokens("context", contexts).items()
        }
        shared["answers"] = pa.array(answers, SCHEMA.field("answers").type)
        tables = [
            pa.table(shared | {"question": w} | _tokens("question", a) | _links(found), SCHEMA)
            for w, a, found in zip(wordings, asked, links, strict=True)
        ]
        return Shard(list(map(_parquet, tables)), _coverage(asked[0], links[0]))

    def _link(
        self, contexts: list[Text], owners: list[int], asked: list[list[Text]], papers: list[str]
    ) -> list[list[np.ndarray]]:
        """[variant][row] arrays of links. All the questions about a context are matched at once."""
        places: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for row, owner in enumerate(owners):
            places[owner] += [(variant, row) for variant in range(len(asked))]
        links: list[list[np.ndarray]] = [[np.empty(0)] * len(owners) for _ in asked]
        for owner, group in places.items():
            matcher, texts = self.matcher, [contexts[owner], *(asked[v][row] for v, row in group)]
            if paper := papers[group[0][1]]:  # as in `ask`, what the paper states links too
                matcher = matcher.for_paper(texts[0].text, paper)
                texts = [matcher.analyse(text.text) for text in texts]
            found = matcher.link(texts[0], texts[1:])
            for (variant, row), listed in zip(group, found, strict=True):
                flat = np.fromiter(chain.from_iterable(listed), np.float64)
                links[variant][row] = flat.reshape(-1, len(Link._fields))
        return links


def _with_tokens(answer: StoredAnswer, context: Text) -> GoldAnswer:
    """The tokens that the answer touches, also if it begins or ends inside one."""
    if answer["start"] < 0:
        return {**answer, "first_token": NO_TOKEN, "last_token": NO_TOKEN}
    return {
        **answer,
        "first_token": bisect_right(context.starts, answer["start"]) - 1,
        "last_token": bisect_left(context.starts, answer["start"] + len(answer["text"])) - 1,
    }


def _tokens(side: str, texts: Sequence[Text]) -> dict[str, pa.Array]:
    return {
        f"{side}_tokens": pa.array([text.tokens for text in texts], pa.list_(pa.string())),
        f"{side}_starts": pa.array([text.starts for text in texts], pa.list_(pa.int32())),
    }


def _links(links: list[np.ndarray]) -> dict[str, pa.Array]:
    bounds = np.cumsum([0, *map(len, links)], dtype=np.int32)
    return {
        name: pa.ListArray.from_arrays(bounds, pa.array(values).cast(kind))
        for (name, kind), values in zip(LINKS.items(), np.concatenate(links).T, strict=True)
    }


def _coverage(questions: list[Text], links: list[np.ndarray]) -> Coverage:
    unlinked = Counter[str]()
    for question, found in zip(questions, links, strict=True):
        linked = set(found[:, 1].tolist())
        unlinked.update(
            word.lemma
            for at, word in enumerate(question.words)
            if word.is_content and at not in linked
        )
    counts = np.bincount(np.concatenate(links)[:, 2].astype(int), minlength=len(RELATIONS))
    return {
        "links": dict(zip(RELATIONS, counts.tolist(), strict=True)),
        "unlinked": unlinked,
    }


def _parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        row_group_size=ROW_GROUP,
        compression="zstd",
        write_statistics=False,
        write_page_checksum=True,
    )
    return bytes(sink.getvalue())
