"""Hugging Face models as readers, and their batches of word pieces."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS
from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.batch import PieceBatch
from nsqa.model.readers.spans import windows
from nsqa.pipelines.features.shards import Example
from nsqa.pipelines.reading.reader import Batcher, Reader, best_device, has_bfloat16, rounded
from nsqa.pipelines.training.settings import Settings

try:
    import transformers
    from huggingface_hub import try_to_load_from_cache
    from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoTokenizer

    from nsqa.model.readers.transformer import STEERED, TransformerReader
except ImportError:
    raise NsqaError(
        "This reader needs transformers: install nsqa with its extra, `nsqa[transformers]`."
    ) from None

MODEL_FILES = ("config.json", "model.safetensors", "tokenizer_config.json", "tokenizer.json")
WINDOW = 384
LEAST_CONTEXT = 64
MARGIN = 4  # a window's edge can split into other pieces than it does within the whole text


class PieceBatcher(Batcher):
    def __init__(self, settings: Settings, tokenizer: Any, positions: int) -> None:
        super().__init__(settings)
        self.tokenizer = tokenizer
        self.longest = min(tokenizer.model_max_length, positions)

    def _pieces(self, text: str) -> np.ndarray:
        """Where each of the text's pieces ends."""
        pieces = self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        return np.array([end for _, end in pieces["offset_mapping"]], int)

    def _room(self, question: str, window: int) -> int:
        size = len(self._pieces(question))
        room = window - size - self.tokenizer.num_special_tokens_to_add(True) - MARGIN
        if room < min(LEAST_CONTEXT, window // 4):
            raise NsqaError(
                f"The question {question[:40]!r}... has {size:,} word pieces, which leaves no room "
                f"for text in this reader's window of {window}. Shorten it."
            )
        return room

    def windows(self, example: Example) -> Iterator[tuple[int, int]]:
        tokens = example.context_starts.searchsorted(self._pieces(example.context)) - 1
        costs = np.bincount(tokens.clip(0), minlength=len(example.context_starts))
        return windows(costs, self._room(example.question, min(WINDOW, self.longest)))

    def __call__(self, examples: Sequence[Example]) -> PieceBatch:
        spans = [example.offsets(0, -1) for example in examples]
        for example in examples:
            self._room(example.question, self.longest)
        encoded = self.tokenizer(
            [example.question for example in examples],
            [e.context[start:end] for e, (start, end) in zip(examples, spans, strict=True)],
            padding=True,
            padding_side="right",
            pad_to_multiple_of=8 if self.longest % 8 == 0 else None,
            truncation="only_second",
            max_length=self.longest,
            return_offsets_mapping=True,
            return_tensors="np",
        )
        ends = encoded.pop("offset_mapping")[:, :, 1]
        context_words, question_words = np.full((2, *ends.shape), -1)
        size = rounded(max(len(example.context_tokens) for example in examples))
        firsts, lasts = np.full((2, len(examples), size), -1)
        for row, (example, (start, _)) in enumerate(zip(examples, spans, strict=True)):
            sides = np.array(encoded.sequence_ids(row))
            asked, read = np.flatnonzero(sides == 0), np.flatnonzero(sides == 1)
            question_words[row, asked] = example.question_starts.searchsorted(ends[row, asked]) - 1
            tokens = (example.context_starts.searchsorted(ends[row, read] + start) - 1).clip(0)
            context_words[row, read] = tokens
            # A token that shares its piece with the next one takes that piece. One with none,
            # cut off or unknown to the tokeniser, takes piece 0: no answer.
            numbers, pieces = np.arange(len(example.context_tokens)), np.append(read, 0)
            first = tokens.searchsorted(numbers)
            last = np.maximum(tokens.searchsorted(numbers, "right") - 1, first)
            firsts[row, : len(numbers)], lasts[row, : len(numbers)] = pieces[first], pieces[last]
        question_words = question_words[:, : np.nonzero(question_words >= 0)[1].max(initial=0) + 1]
        return PieceBatch(
            {name: torch.from_numpy(values) for name, values in encoded.items()},
            context_words=torch.from_numpy(context_words),
            question_words=torch.from_numpy(question_words),
            first_pieces=torch.from_numpy(firsts),
            last_pieces=torch.from_numpy(lasts),
            question_size=rounded(max(len(example.question_tokens) for example in examples)),
            links=self.links(examples),
        )


@contextmanager
def _loading(model: str | Path) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except SafetensorError as error:
        raise NsqaError(
            f"The weights of {model} are damaged ({error}). Copy them again, or run "
            f"`hf download {model} --force-download`."
        ) from None
    except (OSError, ValueError) as error:
        raise NsqaError(
            f"Cannot load the model {model}: {str(error).splitlines()[0]} Name a Hugging Face "
            "model or its folder, with safetensors weights, and check the network."
        ) from None


def _load(kind: Any, model: str | Path, **options: Any) -> Any:
    """A model that is all here is used as it is: asking the hub is slow, and slower offline."""
    is_here = Path(model).is_dir() or all(
        isinstance(try_to_load_from_cache(str(model), file), str) for file in MODEL_FILES
    )
    return kind.from_pretrained(model, trust_remote_code=False, local_files_only=is_here, **options)


def _pretrained(model: str, **options: Any) -> tuple[Any, Any]:
    options |= {"use_safetensors": True, "output_loading_info": True}
    return _load(AutoModelForQuestionAnswering, model, **options)


def _reader(name: str, settings: Settings, rules: RuleLayer, encoder: Any, source: Any) -> Reader:
    tokenizer = _load(AutoTokenizer, source)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):  # what it makes of missing files
        raise ValueError("Its tokeniser's vocabulary is missing.")
    positions = getattr(encoder.config, "max_position_embeddings", WINDOW)
    batcher = PieceBatcher(settings, tokenizer, positions)
    return Reader(name, TransformerReader(encoder.float(), rules), batcher)


def pretrained_reader(model: str) -> Reader:
    with _loading(model):
        encoder, loaded = _pretrained(model)
        if any("qa_outputs" in key for key in loaded["missing_keys"]):
            raise NsqaError(
                f"{model} was not trained to answer questions. Take an extractive model, or run "
                f"`nsqa train --encoder {model}`."
            )
        reader = _reader(model, Settings(), RuleLayer("none", RELATIONS), encoder, model)
    device = best_device()
    reader.network.to(device, torch.bfloat16 if has_bfloat16(device) else None)
    return reader


def encoder_reader(name: str, settings: Settings, rules: RuleLayer, stored: Path | None) -> Reader:
    options = {"attn_implementation": STEERED} if rules.rules else {}
    with _loading(source := stored or settings.encoder):
        if stored:
            config = _load(AutoConfig, stored)
            encoder = AutoModelForQuestionAnswering.from_config(config, **options)
        else:
            encoder = _pretrained(settings.encoder, **options)[0]
        if rules.rules and not encoder._supports_attention_backend:
            raise NsqaError(f"Rules cannot reach the attention of {source}. Add --rule none.")
        return _reader(name, settings, rules, encoder, source)


def save_encoder(reader: Any, folder: Path) -> None:
    """The shape and the tokeniser, so that the run needs no download. Its weights are the run's."""
    reader.network.encoder.config.save_pretrained(folder)
    reader.batcher.tokenizer.save_pretrained(folder)
