"""What goes into BiDAF."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from nsqa.model.readers.batch import SparseLinks, rounded

LETTERS = 16
HASHED_FORMS = 1 << 12  # endings and shapes
HASHED_WORDS = 1 << 14
UNKNOWN_SHARE, ALWAYS_KNOWN = 0.5, 4  # words of up to so many letters mostly carry the grammar


class Words(NamedTuple):
    """The W distinct words of a batch. Word 0 is padding."""

    vectors: Tensor  # [W, vector size]
    letters: Tensor  # [W, LETTERS] bytes
    hashes: Tensor  # [W, 6] of the ending, the shape, the whole word and three more endings

    def partly_unknown(self) -> "Words":
        """A random share lose their own embedding, as most words of a new text have none."""
        is_long = self.letters[:, ALWAYS_KNOWN] > 0
        is_lost = is_long & (torch.rand_like(is_long, dtype=torch.float) < UNKNOWN_SHARE)
        hashes = self.hashes.clone()
        hashes[:, 2].masked_fill_(is_lost, 0)
        return self._replace(hashes=hashes)


class WordBatch(NamedTuple):
    """B examples, with C context and Q question tokens."""

    words: Words
    context: Tensor  # [B, C] rows of `words`
    question: Tensor  # [B, Q]
    sentences: Tensor  # [B, C] the number of each token's sentence
    links: SparseLinks

    def part(self, rows: slice) -> "WordBatch":
        """Some of its examples, with only their words."""
        if rows.stop - rows.start == len(self.context):
            return self
        tokens = F.pad(torch.cat((self.context[rows], self.question[rows]), 1), (0, 1))
        used, renumbered = tokens.unique(return_inverse=True)
        context, question, _ = renumbered.split((self.context.size(1), self.question.size(1), 1), 1)
        used = F.pad(used, (0, rounded(len(used)) - len(used)))
        words = Words(*(column[used] for column in self.words))
        return WordBatch(words, context, question, self.sentences[rows], self.links.part(rows))
