"""BiDAF's building blocks. None of them lets padding or other examples change a result."""

import torch
from torch import Tensor, nn

from nsqa.model.readers.bidaf.batch import HASHED_FORMS, HASHED_WORDS, Words


def reversal(mask: Tensor) -> Tensor:
    """For a mask [B, T], the order [B * T] that turns each sequence round before its padding."""
    count, length = mask.shape
    steps = torch.arange(length, device=mask.device)
    within = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)
    return (within + length * torch.arange(count, device=mask.device)[:, None]).flatten()


class BiLSTM(nn.Module):
    """Equal to a packed bidirectional LSTM, but packing would turn off the fused CPU kernels."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(size, hidden, batch_first=True)
        self.back = nn.LSTM(size, hidden, batch_first=True)

    def forward(self, tokens: Tensor, reverse: Tensor) -> Tensor:
        """[B, T, 2 * hidden] from tokens [B, T, size] and their `reversal` [B * T]."""

        def turned(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, reverse).view(values.shape)

        return torch.cat((self.ahead(tokens)[0], turned(self.back(turned(tokens))[0])), -1)


class Highway(nn.Module):
    """A layer whose gate mixes its input with a change of it."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(size, 2 * size)

    def forward(self, words: Tensor) -> Tensor:
        """[W, size] from words [W, size]."""
        change, gate = self.linear(words).chunk(2, -1)
        return torch.add(words, gate.sigmoid() * (change.relu() - words))


class WordEmbedder(nn.Module):
    """Each distinct word, once: its vector, and its letters or else its ending and shape."""

    def __init__(self, vector_size: int, hidden: int, letters: bool, endings: bool) -> None:
        super().__init__()
        self.has_endings = endings and not vector_size  # vectors already tell a noun from a verb
        self.project = nn.Linear(vector_size, hidden) if vector_size else None
        self.table = None if vector_size else nn.Embedding(HASHED_WORDS, hidden)
        self.letters = nn.Embedding(256, 20) if letters else None
        self.convolve = nn.Conv1d(20, hidden, 7) if letters else None
        # Endings and shapes. Stored weights fix the name.
        self.traits = None if letters else nn.Embedding(HASHED_FORMS, hidden // 4)
        self.size = hidden + (hidden if letters else 2 * (hidden // 4))
        self.highways = nn.Sequential(Highway(self.size), Highway(self.size))
        for table in filter(None, (self.table, self.traits)):
            nn.init.normal_(table.weight, std=0.1)

    @torch.no_grad()
    def spread(self) -> None:
        """Draw weights with which words lie far apart, and pass the highways nearly unchanged."""
        for table in filter(None, (self.table, self.traits)):
            table.weight *= 5
        if self.project:
            nn.init.normal_(self.project.weight, std=3 / self.project.in_features**0.5)
            self.project.bias.zero_()
        for bias in (p for name, p in self.highways.named_parameters() if "bias" in name):
            bias[: self.size], bias[self.size :] = 0, -2

    def forward(self, words: Words) -> Tensor:
        """The embeddings [W, size]."""
        parts = []
        if self.project:
            parts.append(self.project(words.vectors.float()))
        if self.table:
            parts.append(self.table(words.hashes[:, 2]))
        if self.letters and self.convolve:
            parts.append(self.convolve(self.letters(words.letters).mT).max(-1).values.relu())
        if self.traits:
            ending, shape = self.traits(words.hashes[:, :2]).unbind(1)
            if self.has_endings:
                ending = (ending + self.traits(words.hashes[:, 3:]).sum(1)) / 2
            parts += ending, shape
        embedded: Tensor = self.highways(torch.cat(parts, -1))
        return embedded


class Trilinear(nn.Module):
    """w · [c, q, c * q] for every pair of tokens, without building the pairs."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(3 * size, 1)

    def forward(self, context: Tensor, question: Tensor) -> Tensor:
        """Scores [B, C, Q] from context [B, C, size] and question [B, Q, size]."""
        of_context, of_question, of_both = self.linear.weight.view(3, -1)
        scores: Tensor = context @ (question * of_both + of_context).mT
        return scores.add((question @ of_question + self.linear.bias)[:, None])
