"""What goes into a reader and what comes out. B examples, C context and Q question tokens."""

from typing import NamedTuple

from torch import Tensor

MASKED = -1e4  # nothing after a softmax, yet finite in half precision
LETTERS = 16
TRAITS = 1 << 12
HASHED_WORDS = 1 << 14


class Links(NamedTuple):
    """A batch's links, sparse until they reach the device."""

    places: Tensor  # [links] positions in the flattened matrix
    weights: Tensor  # [links]

    def dense(self, *shape: int) -> Tensor:
        """[relations, B, C, Q]"""
        matrix = self.weights.new_zeros(shape)
        matrix.view(-1).scatter_(0, self.places, self.weights)
        return matrix


class Words(NamedTuple):
    """The W distinct words of a batch. Word 0 is padding."""

    vectors: Tensor  # [W, vector size]
    letters: Tensor  # [W, LETTERS] bytes
    traits: Tensor  # [W, 3] hashes of the ending, the shape and the whole word


class WordBatch(NamedTuple):
    words: Words
    context: Tensor  # [B, C] rows of `words`
    question: Tensor  # [B, Q]
    sentences: Tensor  # [B, C] the number of each token's sentence
    links: Links


class PieceBatch(NamedTuple):
    """For a transformer, with P word pieces."""

    inputs: dict[str, Tensor]  # [B, P] as the model's tokeniser names them
    context_words: Tensor  # [B, P] each piece's context token, or -1
    question_words: Tensor  # [B, N] the same for question tokens, up to the longest question's end
    first_pieces: Tensor  # [B, C] each context token's first piece, or -1
    last_pieces: Tensor  # [B, C]
    question_size: int  # Q
    links: Links


class Reading(NamedTuple):
    """Logits count against "no answer here", which stands at 0, so they compare across passages."""

    start: Tensor  # [B, C]
    end: Tensor  # [B, C]
    plain_scores: Tensor | None = None  # [B, C, Q] attention before the rules
    steered_scores: Tensor | None = None  # [B, C, Q] and after them
