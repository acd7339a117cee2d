"""Low-rank adapters (Hu et al., 2022): a small, trained change to a frozen encoder."""

import hashlib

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


def fingerprint_of(encoder: nn.Module) -> str:
    """A hash of the start of each weight, which any further training would have changed."""
    starts = (weight.detach().flatten()[:256].numpy() for weight in encoder.parameters())
    return hashlib.sha256(b"".join(start.tobytes() for start in starts)).hexdigest()[:16]


def adapt(encoder: nn.Module, rank: int) -> None:
    """Give adapters to the upper linear layers of a frozen encoder."""
    layers = [(n, module) for n, module in encoder.named_modules() if isinstance(module, nn.Linear)]
    # Gradients then stop a third above the input, which saves a fifth of the time.
    for name, layer in layers[len(layers) // 3 :]:
        encoder.set_submodule(name, Adapted(layer, rank))
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0  # the low rank already restrains it, and drawing masks is slow on a CPU


@torch.no_grad()
def merge(encoder: nn.Module) -> None:
    """Add each adapter into its layer, so that answering costs nothing more."""
    for name, module in list(encoder.named_modules()):
        if isinstance(module, Adapted):
            weight = module.base.weight  # in 32 bits, it changes in place and nothing is copied
            weight.copy_(weight.float().addmm_(module.up, module.down, alpha=SCALE))
            encoder.set_submodule(name, module.base)
