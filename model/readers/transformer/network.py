"""A Hugging Face extractive model, with rules on the attention between question and context."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from nsqa.model.devices import has_bfloat16
from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.batch import MASKED, Reading, SparseLinks
from nsqa.model.readers.transformer.steering import steering


class PieceBatch(NamedTuple):
    """B examples of P word pieces, with C context and Q question tokens."""

    inputs: dict[str, Tensor]  # [B, P] as the model's tokeniser names them
    context_words: Tensor  # [B, P] each piece's context token, or -1
    question_words: Tensor  # [B, N] the same for question tokens, up to the longest question's end
    first_pieces: Tensor  # [B, C] each context token's first piece, or -1
    last_pieces: Tensor  # [B, C]
    null_pieces: Tensor  # [B, 1] the piece that stands for no answer
    question_size: int  # Q
    links: SparseLinks


class SteeredEncoder(nn.Module):
    """With any rule, `encoder` must be a `Bert`, or have the `steered_implementation`."""

    def __init__(self, encoder: Any, rules: RuleLayer, has_heads: bool = False) -> None:
        super().__init__()
        self.encoder, self.rules = encoder, rules
        # Changes to the start and end logits, then `inside` and `yes`. All begin at nothing.
        self.heads = nn.Linear(encoder.config.hidden_size, 4) if has_heads else None
        if self.heads:
            nn.init.zeros_(self.heads.weight)
            self.heads.bias.data = torch.tensor([0.0, 0.0, 1.5, 0.0])

    def forward(self, batch: PieceBatch) -> Reading:
        """The logits of each context token as the answer's start and end."""
        steer = {"steer": self._steering(batch)} if self.rules.rules else {}
        with self._precision():
            output = self.encoder(**batch.inputs, **steer, output_hidden_states=bool(self.heads))
        start, end = output.start_logits.float(), output.end_logits.float()  # [B, P]
        inside = yes = None
        if self.heads:
            with torch.autocast(start.device.type, enabled=False):
                to_start, to_end, inside, yes = self.heads(output.hidden_states[-1].float()).unbind(
                    -1
                )
            start, end = start + to_start, end + to_end
            inside = inside.gather(1, batch.first_pieces.clamp(min=0))
            asked = batch.question_words >= 0  # the verdict is read off the question's pieces
            yes = (yes[:, : asked.size(1)] * asked).sum(1) / asked.sum(1).clamp(min=1)

        def by_token(logits: Tensor, pieces: Tensor) -> Tensor:
            relative = logits - logits.gather(1, batch.null_pieces)
            return relative.gather(1, pieces.clamp(min=0)).masked_fill(pieces < 0, MASKED)

        start, end = by_token(start, batch.first_pieces), by_token(end, batch.last_pieces)
        return Reading(start, end, inside=inside, yes=yes)

    def _precision(self) -> AbstractContextManager[object]:
        """Weights that are trained stay in 32 bits, but answering in those is far slower."""
        weight = next(self.encoder.parameters())
        if self.training or weight.dtype != torch.float32 or not has_bfloat16(weight.device):
            return nullcontext()
        return torch.autocast(weight.device.type, torch.bfloat16)

    def _steering(self, batch: PieceBatch) -> Callable[[Tensor], Tensor]:
        """Pieces are linked where their tokens are."""
        rows, columns = batch.context_words, batch.question_words
        shape = (len(self.rules.relations), *batch.first_pieces.shape, batch.question_size)
        examples = torch.arange(len(rows), device=rows.device)[:, None, None]
        links = batch.links.dense(*shape)[:, examples, rows[:, :, None], columns[:, None]]
        return steering(self.rules, links, rows >= 0, columns >= 0)
