"""Match flags: what the links say about each token, as inputs to the reader."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nsqa.model.readers.bidaf.batch import WordBatch

PAIR_UNITS = 8
NEARBY = 6


class Flags(NamedTuple):
    """Numbers for each token, and for each pair of tokens."""

    context: Tensor  # [B, C, context_size]
    question: Tensor  # [B, Q, question_size]
    pairs: Tensor  # [B, C, Q] how surely two tokens mean the same


class Matches(nn.Module):
    """Judges pairs by their signals: each type of link, near vectors and equal spelling."""

    def __init__(self, relations: int, word_size: int) -> None:
        super().__init__()
        signals = relations + 2
        self.mix = nn.Linear(signals + 4, PAIR_UNITS)
        self.readiness = nn.Linear(word_size, 2)
        self.judge = nn.Linear(PAIR_UNITS, 1)
        self.importance = nn.Linear(word_size, 1)
        self.context_size, self.question_size = signals + 8, signals + 2
        with torch.no_grad():  # from the first step, any signal counts for a match
            self.mix.weight[0, :signals], self.mix.bias[0] = 1, 0
            self.judge.weight[0, 0], self.judge.bias[0] = 3, -3

    def forward(
        self, batch: WordBatch, links: Tensor, context_words: Tensor, question_words: Tensor
    ) -> Flags:
        """From links [relations, B, C, Q] and embedded words [B, C, size] and [B, Q, size]."""
        context_mask, question_mask = batch.context > 0, batch.question > 0
        mask = context_mask[:, :, None] & question_mask[:, None]
        units = F.normalize(batch.words.vectors.float(), dim=-1)
        cosines = F.embedding(batch.context, units) @ F.embedding(batch.question, units).mT
        identical = (batch.context[:, :, None] == batch.question[:, None]) & mask
        signals = torch.cat((links, cosines.relu()[None], identical[None]))  # [signals, B, C, Q]

        pairs = self._judge(signals, mask, context_words, question_words)
        importance = self.importance(question_words).sigmoid().mT * question_mask[:, None]
        found = pairs.max(1, keepdim=True).values  # [B, 1, Q]
        # A word that matches all over the context says little about where to look.
        rarity = importance / (1 + pairs.square().sum(1, keepdim=True))

        def covered(matched: Tensor, weights: Tensor) -> Tensor:
            """[B, C] the share of the question that is matched."""
            return (matched * weights).sum(-1) / (weights.sum(-1) + 1e-3)

        sentences = batch.sentences[:, :, None].expand_as(pairs)
        in_sentence = torch.zeros_like(pairs).scatter_reduce(1, sentences, pairs, "amax")
        in_sentence = in_sentence.gather(1, sentences)
        nearby = F.max_pool1d(F.pad(pairs.mT, (NEARBY, NEARBY)), NEARBY, 1).mT
        sentence_cover = covered(in_sentence, rarity) * context_mask
        context = (
            pairs.max(-1).values,
            (pairs * importance).max(-1).values,
            (pairs * rarity).max(-1).values,
            covered(in_sentence, importance),
            sentence_cover,
            (5 * (sentence_cover - sentence_cover.amax(1, keepdim=True))).exp(),
            covered(nearby[:, : -NEARBY - 1], importance),
            covered(nearby[:, NEARBY + 1 :], importance),
        )
        return Flags(
            torch.stack((*signals.amax(3), *context), -1),
            torch.stack((*signals.amax(2), found[:, 0], rarity[:, 0]), -1),
            pairs,
        )

    def _judge(self, signals: Tensor, mask: Tensor, context: Tensor, question: Tensor) -> Tensor:
        """[B, C, Q] A pair counts for more if neither token has a better partner, or its
        neighbours are pairs too."""
        likeness = torch.maximum(signals[-2:].amax(0), signals[:2].amax(0))
        around = F.pad(likeness, (1, 1, 1, 1))
        setting = (
            likeness - likeness.amax(1, keepdim=True),
            likeness - likeness.amax(2, keepdim=True),
            around[:, :-2, :-2],
            around[:, 2:, 2:],
        )
        inputs = torch.cat((signals, 2 * torch.stack(setting))).flatten(1)
        mixed = torch.addmm(self.mix.bias[:, None], self.mix.weight, inputs).relu()
        odds: Tensor = (self.judge.weight @ mixed + self.judge.bias).view_as(mask)
        odds = odds + self.readiness(context)[:, :, :1] + self.readiness(question)[:, None, :, 1]
        return torch.mul(odds.sigmoid(), mask)
