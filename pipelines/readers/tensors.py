"""Weights and checkpoints as safetensors files with a checksum."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from nsqa.errors import NsqaError
from nsqa.pipelines.workspace.storage import fingerprint, replacing


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """A file's tensors and metadata."""
    mend = "Copy it again, or train anew."
    try:
        with safe_open(path, "pt") as file:
            # Copies, since Windows cannot replace a file that is still mapped.
            tensors = {key: file.get_tensor(key).clone() for key in list(file.keys())}
            metadata = file.metadata() or {}
    except (SafetensorError, FileNotFoundError) as error:
        raise NsqaError(f"{path} is damaged ({error}). {mend}") from None
    stored = metadata.pop("checksum", None)
    if stored not in (None, _checksum(tensors, metadata)):
        raise NsqaError(f"{path} is damaged (its checksum differs). {mend}")
    return tensors, metadata


def write_tensors(path: Path, tensors: Mapping[str, Tensor], **metadata: str) -> None:
    """Store tensors of any shape, whole or not at all."""
    # Copies, because cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses.
    copies = {
        key: tensor.detach().to("cpu", copy=True).contiguous() for key, tensor in tensors.items()
    }
    with replacing(path) as partial:
        partial.write_bytes(save(copies, metadata | {"checksum": _checksum(copies, metadata)}))


def _checksum(tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> str:
    digests = {
        key: hashlib.sha256(tensor.flatten().view(torch.uint8).numpy().data).hexdigest()
        for key, tensor in tensors.items()
    }
    return fingerprint(digests, metadata)
