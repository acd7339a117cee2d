"""One paper, made ready for questions. Nothing here depends on any other paper."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nsqa.kg.matcher import Matcher
from nsqa.kg.text.terms import Text
from nsqa.pipelines.asking.ranker import Ranker, passage_cues
from nsqa.pipelines.asking.search import Search
from nsqa.pipelines.documents.library import Paper
from nsqa.pipelines.documents.passages import searched_words
from nsqa.pipelines.graphs.learn import prose

# Such a section is about other papers, in this paper's words. Not fitted: no dev data has sections.
_OTHERS_WORK = re.compile(r"(related|previous|prior) (works?|research|studies)|literature", re.I)
_ASKS_OF_OTHERS = re.compile(r"\b(related|previous|prior|earlier|existing|literature)\b", re.I)
OTHERS_WORK_ODDS = -2.0


class Ranking(NamedTuple):
    """A question as one paper understands it, and how each passage fits it."""

    question: Text
    odds: np.ndarray  # [passages] the ranker's log odds, with the best at 0
    search: np.ndarray  # [passages] BM25, with the best at 1
    known: float  # the share of the question's words that the paper has at all


class PaperIndex:
    """A paper with its own matcher and search, each made when it is first needed."""

    def __init__(self, paper: Paper, matcher: Matcher) -> None:
        self.document, self.passages = paper
        self._shared_matcher = matcher

    @cached_property
    def words(self) -> list[list[str]]:
        """What each passage is found by."""
        return searched_words(self.passages)

    @cached_property
    def matcher(self) -> Matcher:
        """The graph's matcher, with the terms that this paper defines."""
        return self._shared_matcher.for_paper(prose(self.document), self.document.source)

    @cached_property
    def search(self) -> Search:
        """BM25 over its passages."""
        return Search(self.words)

    def rank(self, question: str, ranker: Ranker) -> Ranking:
        """How well each passage fits a question."""
        asked = self.matcher.analyse(question)
        hits = self.search.hits(asked, self.matcher)
        odds = ranker.scores(asked, list(map(passage_cues, self.words)), hits.scores)
        if not _ASKS_OF_OTHERS.search(question):
            odds += [OTHERS_WORK_ODDS * bool(_OTHERS_WORK.search(p.section)) for p in self.passages]
        widened = hits.scores[1]
        return Ranking(asked, odds - odds.max(), widened / max(widened.max(), 1e-9), hits.known)
