"""BiDAF (Seo et al., 2017), with rules on its attention."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.batch import MASKED, Reading
from nsqa.model.readers.bidaf.batch import WordBatch
from nsqa.model.readers.bidaf.layers import BiLSTM, Trilinear, WordEmbedder, reversal
from nsqa.model.readers.bidaf.matches import Matches
from nsqa.model.readers.bidaf.threads import in_parts

PAIR_PULL = 4  # on the attention scores, of a pair that surely matches
MATCH_UNITS = 16  # of the narrowed G, which begin as a sign that a token resembles what it attends


class BiDAF(nn.Module):
    """`compact` drops the character CNN and a modelling layer, and narrows G and the end layer."""

    def __init__(
        self,
        rules: RuleLayer,
        vector_size: int,
        hidden: int = 100,
        dropout: float = 0.2,
        compact: bool = False,
        flags: bool = False,
        endings: bool = False,
    ) -> None:
        super().__init__()
        self.rules, self.compact = rules, compact
        self.dropout = nn.Dropout(dropout)
        self.embed = WordEmbedder(vector_size, hidden, letters=not compact, endings=endings)
        size, wide = self.embed.size, 2 * hidden
        self.matches = Matches(len(rules.relations), size) if flags else None
        flag_size = 0
        if self.matches:
            flag_size = self.matches.context_size
            self.flag_context = nn.Linear(flag_size, size)
            self.flag_question = nn.Linear(self.matches.question_size, size)
        self.encode = BiLSTM(size, hidden)
        self.similarity = Trilinear(wide)
        merged = wide if compact else 4 * wide
        self.narrow = nn.Sequential(nn.Linear(4 * wide, merged), nn.ReLU()) if compact else None
        merged += flag_size
        self.model = nn.ModuleList(BiLSTM(n, hidden) for n in [merged, wide][: 1 if compact else 2])
        self.model_end = BiLSTM(wide + 1 if compact else merged + 3 * wide, hidden)
        self.start = nn.Linear(merged + wide, 1)
        self.end = nn.Linear(merged + wide, 1)
        self._dropped = [size, size] + [wide] * (3 + len(self.model))  # in the order of `_read`
        if compact:
            self._begin_by_likeness()

    @torch.no_grad()
    def _begin_by_likeness(self) -> None:
        """Begin with words that differ, and attention that finds like ones.

        With PyTorch's usual weights, biases make all tokens alike. Steered attention then tells
        the layers above nothing, and they learn the training answers by heart.
        """
        assert self.narrow
        self.embed.spread()
        for name, parameter in self.encode.named_parameters():
            if "bias" in name:
                parameter.zero_()
        self.similarity.linear.weight.view(3, -1)[2] += 2
        self.narrow.get_parameter("0.weight").unflatten(1, (4, -1))[:MATCH_UNITS, 2] += 0.2

    def forward(self, batch: WordBatch) -> Reading:
        """The logits of each context token as the answer's start and end."""
        # One mask for all the tokens of a sequence; drawing one for each takes a fifth of a step.
        ones = self.start.weight.new_ones
        sizes = self._dropped if self.training else []
        masks = [self.dropout(ones(len(batch.context), 1, size)) for size in sizes]
        if self.training and self.embed.table and self.dropout.p:
            batch = batch._replace(words=batch.words.partly_unknown())
        return in_parts(
            lambda rows: self._read(batch.part(rows), (mask[rows] for mask in masks)),
            batch.context,
            [parameter for parameter in self.parameters() if parameter.requires_grad],
        )

    def _read(self, batch: WordBatch, masks: Iterator[Tensor]) -> Reading:
        def drop(tokens: Tensor) -> Tensor:
            return tokens * next(masks).to(tokens.dtype) if self.training else tokens

        context_mask, question_mask = batch.context > 0, batch.question > 0
        reverse = reversal(context_mask)
        links = batch.links.dense(
            len(self.rules.relations), *context_mask.shape, batch.question.size(1)
        )

        words = self.embed(batch.words)  # [W, size]
        context = drop(F.embedding(batch.context, words))  # [B, C, size]
        question = drop(F.embedding(batch.question, words))  # [B, Q, size]
        with torch.autocast(links.device.type, enabled=False):  # too narrow to gain from it
            flags = self.matches and self.matches(batch, links, context.float(), question.float())
        if flags:
            context = context + self.flag_context(flags.context)
            question = question + self.flag_question(flags.question)
        context = drop(self.encode(context, reverse))  # [B, C, 2 * hidden]
        question = drop(self.encode(question, reversal(question_mask)))  # [B, Q, 2 * hidden]

        scores = self.similarity(context, question)  # [B, C, Q]
        if flags:
            scores = scores + PAIR_PULL * flags.pairs
        scores = _masked(scores, question_mask[:, None])
        steered = self.rules(scores, links)
        attended = steered.context_to_question.softmax(-1) @ question  # [B, C, 2 * hidden]
        salience = _masked(steered.question_to_context.max(-1).values, context_mask)
        gist = salience.softmax(-1)[:, None] @ context  # [B, 1, 2 * hidden]
        merged = torch.cat((context, attended, context * attended, context * gist), -1)  # G
        if self.narrow:
            merged = self.narrow(merged)
        if flags:
            merged = torch.cat((merged, flags.context), -1)

        modelled = merged
        for layer in self.model:
            modelled = drop(layer(modelled, reverse))  # H: [B, C, 2 * hidden]
        start = _masked(_joint(self.start, merged, modelled), context_mask)  # [B, C]

        chances = start.softmax(-1)
        if self.compact:
            given_start = torch.cat((modelled, chances[:, :, None]), -1)
        else:
            opening = chances[:, None] @ modelled  # h: [B, 1, 2 * hidden]
            parts = (merged, modelled, opening.expand_as(modelled), modelled * opening)
            given_start = torch.cat(parts, -1)
        ending = drop(self.model_end(given_start, reverse))
        end = _masked(_joint(self.end, merged, ending), context_mask)
        return Reading(start, end, scores, steered.context_to_question)


def _masked(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, MASKED)


def _joint(linear: nn.Linear, left: Tensor, right: Tensor) -> Tensor:
    """A one-output layer over [left, right], without copying them side by side."""
    of_left, of_right = linear.weight[0].split((left.size(-1), right.size(-1)))
    return torch.add(left @ of_left + right @ of_right, linear.bias)
