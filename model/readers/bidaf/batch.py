"""What goes into BiDAF."""

from typing import NamedTuple

from torch import Tensor

from nsqa.model.readers.batch import SparseLinks

LETTERS = 16
HASHED_FORMS = 1 << 12  # endings and shapes
HASHED_WORDS = 1 << 14


class Words(NamedTuple):
    """The W distinct words of a batch. Word 0 is padding."""

    vectors: Tensor  # [W, vector size]
    letters: Tensor  # [W, LETTERS] bytes
    hashes: Tensor  # [W, 3] of the ending, the shape and the whole word


class WordBatch(NamedTuple):
    """B examples, with C context and Q question tokens."""

    words: Words
    context: Tensor  # [B, C] rows of `words`
    question: Tensor  # [B, Q]
    sentences: Tensor  # [B, C] the number of each token's sentence
    links: SparseLinks
