"""Low-rank adapters (Hu et al., 2022): a small, trained change to a frozen encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

SCALE = 2.0


class Adapted(nn.Module):
    """A frozen linear layer, plus a trained one of low rank that starts at zero."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(
            torch.randn(rank, base.in_features) / (3 * base.in_features) ** 0.5
        )
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, pieces: Tensor) -> Tensor:
        """[..., out] from pieces [..., in]."""
        narrow = F.linear(pieces, self.down.to(pieces.dtype))
        return torch.add(self.base(pieces), F.linear(narrow, self.up.to(pieces.dtype)), alpha=SCALE)


def adapt(encoder: nn.Module, rank: int) -> None:
    """Give each linear layer of a frozen encoder an adapter."""
    for name, module in list(encoder.named_modules()):
        if isinstance(module, nn.Linear):
            encoder.set_submodule(name, Adapted(module, rank))
        elif isinstance(module, nn.Dropout):
            module.p = 0  # the low rank already restrains it, and drawing masks is slow on a CPU


@torch.no_grad()
def merge(encoder: nn.Module) -> None:
    """Add each adapter into its layer, so that answering costs nothing more."""
    for name, module in list(encoder.named_modules()):
        if isinstance(module, Adapted):
            weight = module.base.weight
            weight.copy_(weight + SCALE * module.up @ module.down)
            encoder.set_submodule(name, module.base)
