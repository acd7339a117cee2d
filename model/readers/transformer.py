"""A Hugging Face extractive model, with rules on the attention between question and context."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask

from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.batch import MASKED, PieceBatch, Reading

STEERED = "nsqa_steered"


def _steered_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float,
    steer: Callable[[Tensor], Tensor],
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, Tensor]:
    scores = (query * scaling) @ key.mT  # [B, heads, P, P]
    if attention_mask is not None:
        scores = scores + attention_mask
    weights = F.dropout(steer(scores).softmax(-1), dropout, module.training)
    return (weights.to(value.dtype) @ value).transpose(1, 2).contiguous(), weights


AttentionInterface.register(STEERED, _steered_attention)
AttentionMaskInterface.register(STEERED, eager_mask)


class TransformerReader(nn.Module):
    """With any rule, `encoder` must have been loaded with `attn_implementation=STEERED`."""

    def __init__(self, encoder: nn.Module, rules: RuleLayer) -> None:
        super().__init__()
        self.encoder, self.rules = encoder, rules

    def forward(self, batch: PieceBatch) -> Reading:
        steering = {"steer": self._steering(batch)} if self.rules.rules else {}
        output = self.encoder(**batch.inputs, **steering)

        def by_token(logits: Tensor, pieces: Tensor) -> Tensor:
            # The first piece, [CLS], is where such models put "no answer here".
            relative = logits.float() - logits[:, :1]
            return relative.gather(1, pieces.clamp(min=0)).masked_fill(pieces < 0, MASKED)

        return Reading(
            by_token(output.start_logits, batch.first_pieces),
            by_token(output.end_logits, batch.last_pieces),
        )

    def _steering(self, batch: PieceBatch) -> Callable[[Tensor], Tensor]:
        """Each layer and head gets the rules: pieces are linked where their tokens are."""
        rows, columns = batch.context_words[:, :, None], batch.question_words[:, None]
        shape = (len(self.rules.relations), *batch.first_pieces.shape, batch.question_size)
        examples = torch.arange(len(rows), device=rows.device)[:, None, None]
        links = batch.links.dense(*shape)[:, examples, rows, columns][:, :, None]
        pairs = ((rows >= 0) & (columns >= 0))[:, None]  # [B, 1, P, N]: the question comes first
        width, rest = columns.size(-1), rows.size(1) - columns.size(-1)
        beside_question = (columns < 0)[:, None]

        def steer(scores: Tensor) -> Tensor:
            to_question = scores[..., :width].masked_fill(beside_question, MASKED)
            forward, backward = (
                F.pad(bias * pairs, (0, rest)) for bias in self.rules.biases(to_question, links)
            )
            return scores + (forward + backward.mT).to(scores.dtype)

        return steer
