"""A Hugging Face encoder as a reader."""

from pathlib import Path
from typing import TYPE_CHECKING

import torch
from torch import nn

from nsqa.errors import NsqaError
from nsqa.model.devices import best_device, has_bfloat16
from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.batch import LinkFilter
from nsqa.model.readers.example import Example
from nsqa.model.readers.reader import Batcher, Decoding
from nsqa.model.readers.transformer.adapter import adapt, fingerprint_of, merge
from nsqa.model.readers.transformer.batcher import PieceBatcher
from nsqa.model.readers.transformer.network import SteeredEncoder
from nsqa.model.readers.transformer.steering import steered_implementation

if TYPE_CHECKING:
    from nsqa.model.readers.transformer.encoders import Encoder


def _load(model: str | Path, is_steered: bool, with_weights: bool, only_answers: bool) -> "Encoder":
    try:
        from nsqa.model.readers.transformer.encoders import plain_encoder

        if only_answers and with_weights and (plain := plain_encoder(model)):
            return plain
        from nsqa.model.readers.transformer.hub import load_encoder
    except ImportError:
        raise NsqaError(
            "This reader needs transformers: install nsqa with its extra, `nsqa[transformers]`."
        ) from None
    return load_encoder(model, steered_implementation() if is_steered else None, with_weights)


class TransformerReader:
    """Reads word pieces. `model` is a name on the hub or a folder, frozen if it has an adapter."""

    def __init__(
        self,
        name: str,
        model: str | Path,
        rules: RuleLayer,
        links: LinkFilter,
        with_weights: bool = True,
        adapter_rank: int = 0,
        device: torch.device | None = None,
        only_answers: bool = False,
    ) -> None:
        self.name, self.rules, self.decoding, self.is_paddable = name, rules, Decoding(), False
        self.encoder = _load(model, bool(rules.rules), with_weights, only_answers)
        if rules.rules and not self.encoder.model._supports_attention_backend:
            raise NsqaError(f"Rules cannot reach the attention of {model}. Add --rule none.")
        positions = getattr(self.encoder.model.config, "max_position_embeddings", -1)
        self.frozen = fingerprint_of(self.encoder.model.base_model) if adapter_rank else ""
        if adapter_rank:
            self._adapt(adapter_rank, device or best_device())
        self.network: nn.Module = SteeredEncoder(self.encoder.model, rules, bool(adapter_rank))
        self.batcher: Batcher = PieceBatcher(links, self.encoder.pieces, positions)

    def _adapt(self, rank: int, device: torch.device) -> None:
        model = self.encoder.model
        if not self.encoder.can_answer:  # a random head would be frozen, and not stored
            for parameter in model.qa_outputs.parameters():
                nn.init.zeros_(parameter)
        model.requires_grad_(False).to(torch.bfloat16 if has_bfloat16(device) else None)
        adapt(model.base_model, rank)

    def half_type(self, device: torch.device) -> torch.dtype | None:
        """Bfloat16, which does not overflow; float16 on a GPU without it."""
        if has_bfloat16(device):
            return torch.bfloat16
        return torch.float16 if device.type == "cuda" else None

    def attention(self, example: Example) -> None:
        """None, since each layer and head has its own."""

    def freeze(self) -> None:
        """Merge any adapter into the encoder."""
        merge(self.encoder.model)

    def save_shape(self, folder: Path) -> None:
        """Write its configuration and tokeniser, so that a run needs no download."""
        self.encoder.model.config.save_pretrained(folder)
        self.encoder.pieces.backend.no_truncation()  # the last batch's, which would be saved too
        self.encoder.pieces.backend.no_padding()
        self.encoder.tokenizer.save_pretrained(folder)
