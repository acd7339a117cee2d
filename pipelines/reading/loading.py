"""Readers from settings, and from stored runs."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.bidaf import BiDAF
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.reading.reader import Reader, best_device
from nsqa.pipelines.reading.words import WordBatcher
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.storage import replacing


def new_reader(
    name: str, settings: Settings, rules: str, vectors: Vectors | None, stored: Path | None = None
) -> Reader:
    """An untrained reader. With `stored`, an encoder's shape and tokeniser come from there."""
    layer = RuleLayer(rules, RELATIONS, settings.rho)
    if settings.encoder:
        from nsqa.pipelines.reading.pieces import encoder_reader

        return encoder_reader(name, settings, layer, stored)
    compact, size = settings.preset == "fast", vectors.size if vectors else 0
    network = BiDAF(layer, size, settings.hidden, settings.dropout, compact, settings.flags)
    return Reader(name, network, WordBatcher(settings, vectors))


def load_reader(run: Run) -> Reader:
    about = run.about
    if (about["words_version"], tuple(about["relations"])) != (WORDS_VERSION, RELATIONS):
        raise NsqaError(f"The run {run.name} is from another version of nsqa. Run `nsqa train`.")
    reader = new_reader(run.name, run.settings, about["rules"], vectors_of(run), run.encoder)
    reader.abstains, reader.length_shift = about["abstains"], about["length_shift"]
    reader.network.load_state_dict(read_tensors(run.weights)[0])
    reader.network.to(best_device())
    return reader


def named_reader(workspace: Workspace, run: str | None, model: str | None) -> Reader | None:
    if run and model:
        raise NsqaError("Choose one reader: --run or --reader.")
    if model:
        from nsqa.pipelines.reading.pieces import pretrained_reader

        return pretrained_reader(model)
    return load_reader(Run.trained(workspace, run)) if run else None


def vectors_of(run: Run) -> Vectors | None:
    if not (wanted := run.about["vectors"]):
        return None
    vectors = Vectors.of(run.workspace)
    if not vectors or vectors.fingerprint != wanted["fingerprint"]:
        raise NsqaError(
            f"The run {run.name} was trained with other word vectors than the workspace has. "
            f"Run `nsqa data vectors {wanted['source']}`, or train again."
        )
    return vectors


def read_tensors(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, str]]:
    try:
        with safe_open(path, "pt") as file:
            return {key: file.get_tensor(key) for key in list(file.keys())}, file.metadata()
    except SafetensorError as error:
        raise NsqaError(f"{path} is damaged ({error}). Copy it again, or train anew.") from None


def write_tensors(path: Path, tensors: dict[str, torch.Tensor], **metadata: str) -> None:
    # Copies, because cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses.
    copies = {
        key: tensor.detach().to("cpu", copy=True).contiguous() for key, tensor in tensors.items()
    }
    with replacing(path) as partial:
        partial.write_bytes(save(copies, metadata))
