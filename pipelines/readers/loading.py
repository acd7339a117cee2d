"""Readers from settings, from stored runs and from the hub."""

from pathlib import Path

import numpy as np
import torch

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS
from nsqa.model.devices import best_device, has_bfloat16
from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.batch import LinkFilter
from nsqa.model.readers.bidaf.batcher import WordBatcher
from nsqa.model.readers.bidaf.network import BiDAF
from nsqa.model.readers.bidaf.reader import BiDAFReader
from nsqa.model.readers.reader import LONGEST_ANSWER, Decoding, Reader
from nsqa.model.weights import load_weights
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.readers.tensors import read_tensors
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.settings import NetworkSettings

LONGEST_UNKNOWN_ANSWER = 200  # tokens, for a model whose training data nsqa has not seen


def new_reader(
    name: str,
    settings: NetworkSettings,
    rules: str,
    vectors: Vectors | None = None,
    shape: Path | None = None,
    device: torch.device | None = None,
    only_answers: bool = False,
) -> Reader:
    """A reader to load or train. With `shape`, from `save_shape`, it needs no download."""
    layer, links = RuleLayer(rules, RELATIONS, settings.rho), _link_filter(settings)
    if settings.encoder:
        from nsqa.model.readers.transformer.reader import TransformerReader

        if settings.adapter:  # the frozen weights are not the run's, so they are always loaded
            return TransformerReader(
                name, settings.encoder, layer, links, True, settings.adapter, device, only_answers
            )
        return TransformerReader(name, shape or settings.encoder, layer, links, not shape)
    compact, size = settings.preset == "fast", vectors.size if vectors else 0
    network = BiDAF(
        layer, size, settings.hidden, settings.dropout, compact, settings.flags, settings.endings
    )
    return BiDAFReader(name, network, WordBatcher(links, vectors))


def untrained_reader(
    run: Run, device: torch.device | None = None, only_answers: bool = False
) -> Reader:
    """A run's reader, before its weights are loaded."""
    about = run.about
    run.check()
    vectors = about["vectors"] and Vectors.stored(run.workspace, about["vectors"])
    reader = new_reader(
        run.name, run.network_settings, about["rules"], vectors, run.encoder, device, only_answers
    )
    check_frozen(reader, about.get("frozen"))
    reader.decoding = decoding_of(run)
    return reader


def check_frozen(reader: Reader, trained_on: str | None) -> None:
    """Refuse an adapter whose encoder has changed, since it would answer wrongly."""
    if trained_on and trained_on != reader.frozen:
        raise NsqaError(
            f"{reader.name} was trained on other weights than its encoder now has. "
            "Get the earlier version of that model, or train again."
        )


def decoding_of(run: Run) -> Decoding:
    """What a run's training data said about answers."""
    about = run.about
    longest = about.get("longest_answer", LONGEST_ANSWER)
    return Decoding(longest, about["abstains"], about["length_shift"])


def trained_reader(run: Run, device: torch.device | None = None) -> Reader:
    """A run's reader with its best weights."""
    reader = untrained_reader(run, device, only_answers=True)
    return with_weights(reader, run.weights, device or best_device())


def with_weights(reader: Reader, weights: Path, device: torch.device) -> Reader:
    """The reader, ready to answer with the weights in a file."""
    try:
        load_weights(reader.network, read_tensors(weights)[0])
    except RuntimeError:
        raise NsqaError(f"{weights} does not fit its reader's settings. Copy it again.") from None
    reader.freeze()
    reader.network.to(device)
    return reader


def pretrained_reader(model: str, device: torch.device | None = None) -> Reader:
    """Someone else's extractive model, by its name on the hub or its folder."""
    from nsqa.model.readers.transformer.reader import TransformerReader

    no_rules = RuleLayer("none", RELATIONS)
    reader = TransformerReader(
        model, model, no_rules, _link_filter(NetworkSettings()), only_answers=True
    )
    if not reader.encoder.can_answer:
        raise NsqaError(
            f"{model} was not trained to answer questions. Take an extractive model, or run "
            f"`nsqa train --encoder {model}`."
        )
    reader.decoding = Decoding(LONGEST_UNKNOWN_ANSWER)
    device = device or best_device()
    reader.network.to(device, torch.bfloat16 if has_bfloat16(device) else None)
    return reader


def _link_filter(settings: NetworkSettings) -> LinkFilter:
    return LinkFilter(np.isin(RELATIONS, settings.relations), settings.binary)
