"""A learnt ranker of passages: BM25, and which words answer which, as "compare" does "baseline"."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch

from nsqa.kg.text.terms import Text
from nsqa.pipelines.readers.folders import SHIPPED, reader_folder
from nsqa.pipelines.readers.tensors import read_tensors, write_tensors

FILE = "ranker.safetensors"


def question_cues(question: Text) -> set[str]:
    """Its content lemmas, how it opens, and a cue that every question has."""
    opening = [word.lemma for word in question.words[:2]]
    content = (word.lemma for word in question.words if word.is_content)
    return {"", f"{opening[0]} ", " ".join(opening), *content}


def passage_cues(lemmas: Sequence[str]) -> set[str]:
    """Its content lemmas, with all numbers as one."""
    return {"#" if lemma[0].isdigit() else lemma for lemma in lemmas}


def cue_weight(cues: set[str]) -> float:
    """What each of a passage's cues counts for, so that length alone gains nothing."""
    return float((len(cues) + 10) ** -0.5)


class Ranker(NamedTuple):
    """Weights for the BM25 scores, and for each pair of a question's cue and a passage's."""

    asked: dict[str, int]
    written: dict[str, int]
    pairs: np.ndarray  # [asked, written]
    searches: np.ndarray  # [2] for the question's own words, and for the widened question

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The ranker in a reader's folder."""
        tensors, about = read_tensors(folder / FILE)
        asked, written = (
            {cue: at for at, cue in enumerate(json.loads(about[side]))}
            for side in ("asked", "written")
        )
        return cls(asked, written, tensors["pairs"].float().numpy(), tensors["searches"].numpy())

    def save(self, folder: Path) -> None:
        """Write it into a reader's folder."""
        tensors = {
            "pairs": torch.tensor(self.pairs).half(),
            "searches": torch.tensor(self.searches),
        }
        cues = {"asked": json.dumps([*self.asked]), "written": json.dumps([*self.written])}
        write_tensors(folder / FILE, tensors, **cues)

    def scores(
        self, question: Text, passages: Sequence[set[str]], searches: np.ndarray
    ) -> np.ndarray:
        """[passages] log odds, from each passage's cues and its BM25 scores [2, passages]."""
        rows = sorted(self.asked[cue] for cue in question_cues(question) if cue in self.asked)
        worth = dict(zip(self.written, self.pairs[rows].sum(0).tolist(), strict=True))
        fits = [cue_weight(cues) * sum(worth.get(cue, 0) for cue in cues) for cues in passages]
        return np.asarray(self.searches @ searches + fits)


@lru_cache(maxsize=1)
def ranker_of(reader: str) -> Ranker:
    """The ranker that came with a reader, or else nsqa's own."""
    folder = reader_folder(reader)
    return Ranker.load(folder if folder and (folder / FILE).exists() else SHIPPED)
