"""From questions to shard rows: the work of one shard, wherever it runs."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nsqa.kg.linking import Related, join
from nsqa.kg.matcher import Matcher
from nsqa.kg.relations import RELATIONS
from nsqa.kg.reword import Reworder
from nsqa.kg.text.terms import Text
from nsqa.kg.text.tokens import tokenise
from nsqa.model.readers.example import GoldAnswer
from nsqa.pipelines.datasets.store import LABELS, TEXTS, StoredAnswer, labelled
from nsqa.pipelines.features.schema import (
    LINKS,
    NO_TOKEN,
    SCHEMA,
    Coverage,
    Job,
    Shard,
    ShardInputs,
    as_parquet,
    renamed,
)
from nsqa.pipelines.features.touched import TouchedRows


class ShardMaker:
    """Matches imported questions with their contexts, also in `variants` rewordings."""

    def __init__(self, inputs: ShardInputs) -> None:
        self.matcher = Matcher(inputs.terms)
        self.reworder = Reworder(self.matcher, inputs.vectors)
        self.variants, self.graph = inputs.variants, inputs.graph
        self.touched = TouchedRows(inputs.touched_terms or ())

    def make(self, job: Job) -> Shard:
        """The shard of a row group of a split."""
        questions = labelled(job.questions)
        if job.old_files:
            return self._update(questions, job.old_files)
        tables = self._tables(questions)
        return Shard([as_parquet(table, self.graph) for table in tables], _coverage(tables[0]), 0)

    def _update(self, questions: pa.Table, old_files: list[bytes]) -> Shard:
        """Match again only the questions that have a touched term, in any of their wordings."""
        opened = [pq.ParquetFile(pa.py_buffer(content)) for content in old_files]
        rows = self.touched.among([file.read(["question"])["question"] for file in opened])
        files, changed = [renamed(content, self.graph) for content in old_files], set[int]()
        first = opened[0].read(["question", "link_question", "link_relation"])
        for variant, new in enumerate(self._tables(questions.take(rows)) if len(rows) else ()):
            columns = ["question", *LINKS]
            before, after = opened[variant].read(columns).take(rows), new.select(columns)
            if not before.equals(after):
                pairs = zip(rows.tolist(), before.to_pylist(), after.to_pylist(), strict=True)
                changed.update(row for row, was, now in pairs if was != now)
                order = np.arange(len(questions))
                order[rows] = len(order) + np.arange(len(rows))
                table = pa.concat_tables([opened[variant].read().cast(SCHEMA), new]).take(order)
                files[variant], first = as_parquet(table, self.graph), first if variant else table
        return Shard(files, _coverage(first), len(changed))

    def _tables(self, questions: pa.Table) -> list[pa.Table]:
        """Shard rows for imported rows, in a table for each variant."""
        analyse = self.matcher.analyse
        distinct = questions["context"].combine_chunks().dictionary_encode()
        contexts = list(map(analyse, distinct.dictionary.to_pylist()))
        owners = distinct.indices.to_pylist()

        wordings = [questions["question"].to_pylist()]
        asked = [list(map(analyse, wordings[0]))]
        keys = questions["question_key"].to_pylist()
        self._expect(asked[0])
        if self.variants:
            wordings += map(list, zip(*map(self._reworded, asked[0], keys), strict=True))
            known = {question.text: question for question in asked[0]}  # some stay as they are
            asked += [[known.get(t) or analyse(t) for t in texts] for texts in wordings[1:]]
            self._expect(chain.from_iterable(asked))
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
        return [
            pa.table(shared | {"question": w} | _tokens("question", a) | found, SCHEMA)
            for w, a, found in zip(wordings, asked, links, strict=True)
        ]

    def _expect(self, questions: Iterable[Text]) -> None:
        terms, ids = set[str]().union(*(text.terms for text in questions)), self.matcher.index.ids
        self.matcher.reach.expect([ids[term] for term in terms if term in ids])

    def _reworded(self, question: Text, key: int) -> list[str]:
        """Seeded by the question, so that no row depends on its shard or worker."""
        seeds = (Random(f"{key} {variant}") for variant in range(1, self.variants + 1))
        return self.reworder.reword(question, seeds)

    def _link(
        self, contexts: list[Text], owners: list[int], asked: list[list[Text]], papers: list[str]
    ) -> Iterator[dict[str, pa.Array]]:
        """Each variant's columns of links. The questions about a context are matched at once."""
        groups: dict[int, list[int]] = defaultdict(list)
        for row, owner in enumerate(owners):
            groups[owner].append(row)

        def related(owner: int, rows: list[int]) -> Related:
            matcher, texts = self.matcher, [contexts[owner], *(a[r] for r in rows for a in asked)]
            if paper := papers[rows[0]]:  # as in `ask`, what the paper states links too
                matcher = matcher.for_paper(texts[0].text, paper)
                texts = [matcher.analyse(text.text) for text in texts]
            return matcher.related(texts[0], texts[1:])

        numbers, *columns = join(related(*group) for group in groups.items())
        bounds = numbers.searchsorted(np.arange(len(owners) * len(asked) + 1)).astype(np.int32)
        lists = {
            name: pa.ListArray.from_arrays(bounds, pa.array(values).cast(kind))
            for (name, kind), values in zip(LINKS.items(), columns, strict=True)
        }
        places = np.concatenate(list(groups.values())).argsort() * len(asked)
        for variant in range(len(asked)):
            yield {name: column.take(places + variant) for name, column in lists.items()}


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


def _coverage(table: pa.Table) -> Coverage:
    unlinked = Counter[str]()
    for question, linked in zip(
        table["question"].to_pylist(), table["link_question"].to_pylist(), strict=True
    ):
        words = enumerate(tokenise(question).words)
        unlinked.update(word.lemma for at, word in words if word.is_content and at not in linked)
    counts = np.bincount(pc.list_flatten(table["link_relation"]), minlength=len(RELATIONS))
    return {"links": dict(zip(RELATIONS, counts.tolist(), strict=True)), "unlinked": unlinked}
