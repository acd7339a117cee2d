"""BERT and RoBERTa for answering only, since importing transformers takes longer than an answer.

The weights have transformers' names and order, on which adapters and their fingerprints rest.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nsqa.model.readers.transformer.steering import steered_attention


class Config(NamedTuple):
    """The keys of a config.json that shape the network."""

    model_type: str
    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    max_position_embeddings: int
    type_vocab_size: int
    layer_norm_eps: float
    pad_token_id: int


class Output(NamedTuple):
    """As transformers names them, but with the last layer's states alone."""

    start_logits: Tensor  # [B, P]
    end_logits: Tensor  # [B, P]
    hidden_states: tuple[Tensor]  # [B, P, H]


class _Linear(nn.Linear):
    def reset_parameters(self) -> None:
        """Weights are always loaded, and drawing them first would take a second."""


class _Embedding(nn.Embedding):
    def reset_parameters(self) -> None:
        """As for `_Linear`."""


class _Embeddings(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, size = config, config.hidden_size
        positions = _Embedding(config.max_position_embeddings, size)
        self.word_embeddings = _Embedding(config.vocab_size, size)
        if config.model_type == "bert":  # whose weights come in another order
            self.position_embeddings = positions
        self.token_type_embeddings = _Embedding(config.type_vocab_size, size)
        self.LayerNorm = nn.LayerNorm(size, config.layer_norm_eps)
        self.position_embeddings = positions

    def forward(self, pieces: Tensor, sides: Tensor) -> Tensor:
        positions = torch.arange(pieces.size(1), device=pieces.device)
        if self.config.model_type == "roberta":  # which counts on from the number of its padding
            is_text = pieces != self.config.pad_token_id
            positions = is_text.cumsum(1) * is_text + self.config.pad_token_id
        states = self.word_embeddings(pieces) + self.token_type_embeddings(sides)
        normed: Tensor = self.LayerNorm(states + self.position_embeddings(positions))
        return normed


class _Residual(nn.Module):
    def __init__(self, config: Config, size: int) -> None:
        super().__init__()
        self.dense = _Linear(size, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, change: Tensor, states: Tensor) -> Tensor:
        normed: Tensor = self.LayerNorm(self.dense(change) + states)
        return normed


class _Layer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads, size = config.num_attention_heads, config.hidden_size
        projections = {name: _Linear(size, size) for name in ("query", "key", "value")}
        self.attention = nn.ModuleDict(
            {"self": nn.ModuleDict(projections), "output": _Residual(config, size)}
        )
        self.intermediate = nn.ModuleDict({"dense": _Linear(size, config.intermediate_size)})
        self.output = _Residual(config, config.intermediate_size)

    def forward(
        self, states: Tensor, mask: Tensor, steer: Callable[[Tensor], Tensor] | None
    ) -> Tensor:
        query, key, value = (  # [B, heads, P, H / heads]
            project(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for project in self.attention["self"].children()
        )
        if steer:
            mixed, _ = steered_attention(self, query, key, value, mask, key.size(-1) ** -0.5, steer)
        else:
            mixed = F.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2)
        states = self.attention["output"](mixed.flatten(2), states)
        result: Tensor = self.output(F.gelu(self.intermediate["dense"](states)), states)
        return result


class Bert(nn.Module):
    """An encoder with a head for answers. Its weights are undefined until they are loaded."""

    _supports_attention_backend = True  # transformers' word for "rules can reach it"

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        layers = nn.ModuleList(_Layer(config) for _ in range(config.num_hidden_layers))
        parts = {"embeddings": _Embeddings(config), "encoder": nn.ModuleDict({"layer": layers})}
        self.add_module(config.model_type, nn.ModuleDict(parts))
        self.qa_outputs = _Linear(config.hidden_size, 2)

    @property
    def base_model(self) -> nn.Module:
        """All but the head."""
        return self.get_submodule(self.config.model_type)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        token_type_ids: Tensor | None = None,
        steer: Callable[[Tensor], Tensor] | None = None,
        output_hidden_states: bool = True,
    ) -> Output:
        """From inputs [B, P], as a tokeniser names them."""
        sides = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        states = self.base_model.get_submodule("embeddings")(input_ids, sides)
        mask = (1 - attention_mask[:, None, None]).to(states) * torch.finfo(states.dtype).min
        for layer in self.base_model.get_submodule("encoder.layer").children():
            states = layer(states, mask, steer)
        start, end = self.qa_outputs(states).unbind(-1)
        return Output(start, end, (states,))
