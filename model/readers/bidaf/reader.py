"""BiDAF as a reader."""

from pathlib import Path

import torch
from torch import nn

from nsqa.model.devices import has_bfloat16
from nsqa.model.readers.bidaf.batcher import WordBatcher
from nsqa.model.readers.bidaf.network import BiDAF
from nsqa.model.readers.example import Example
from nsqa.model.readers.reader import Attention, Batcher, Decoding
from nsqa.model.readers.search import read


class BiDAFReader:
    """Reads whole words, and has one attention between context and question."""

    def __init__(self, name: str, network: BiDAF, batcher: WordBatcher) -> None:
        self.name, self.rules, self.decoding = name, network.rules, Decoding()
        self.frozen, self.is_paddable = "", True
        self.network: nn.Module = network
        self.batcher: Batcher = batcher

    def half_type(self, device: torch.device) -> torch.dtype | None:
        """On a GPU float16, for which cuDNN's LSTM is fused."""
        if device.type == "cuda":
            return torch.float16
        return torch.bfloat16 if has_bfloat16(device) else None

    def attention(self, example: Example) -> Attention:
        """Its context-to-question attention."""
        plain, steered = (s.cpu() for s in read(self, [example])[2:4] if s is not None)
        links = self.batcher([example]).links.dense(len(self.rules.relations), *plain.shape)
        real = (0, slice(len(example.context_tokens)), slice(len(example.question_tokens)))
        biases = [bias[real] for _, bias in self.rules.firings(plain, links)]
        return Attention(plain.softmax(-1)[real], steered.softmax(-1)[real], biases)

    def freeze(self) -> None:
        """Do nothing: it answers as it trains."""

    def save_shape(self, folder: Path) -> None:
        """Write nothing, since the settings say it all."""
