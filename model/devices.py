"""Where networks run, and in which precision."""

import torch

from nsqa.errors import NsqaError


def best_device(wanted: str = "auto") -> torch.device:
    """`cpu`, `cuda`, or for `auto` a GPU if there is one."""
    if wanted not in ("auto", "cpu", "cuda"):
        raise NsqaError(f"Unknown device {wanted!r}. Choose auto, cpu or cuda.")
    has_gpu = wanted != "cpu" and torch.cuda.is_available()
    if wanted == "cuda" and not has_gpu:
        raise NsqaError(
            "PyTorch finds no CUDA device. Leave out --device, or install its CUDA build."
        )
    return torch.device("cuda" if has_gpu else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device computes in bfloat16 itself, and so faster than in 32 bits."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
