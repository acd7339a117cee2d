"""Loading any Hugging Face model through transformers, without running any of its code."""

from pathlib import Path
from typing import Any

import transformers
from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoTokenizer

from nsqa.model.readers.transformer.encoders import Encoder, Pieces
from nsqa.model.readers.transformer.files import explained, model_folder


def load_encoder(name: str | Path, attention: str | None, with_weights: bool = True) -> Encoder:
    """A model from the hub or a folder, with that implementation of attention or its own."""
    _be_quiet()
    with explained(name):
        # Given a folder, transformers never asks the hub: not for news, nor to convert weights.
        folder = model_folder(name)
        options: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": attention}
        if with_weights:
            model, report = AutoModelForQuestionAnswering.from_pretrained(
                folder, use_safetensors=True, output_loading_info=True, **options
            )
        else:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            model, report = AutoModelForQuestionAnswering.from_config(config, **options), {}
        pieces = _pieces(tokenizer := _tokenizer(folder))
    can_answer = not any("qa_outputs" in key for key in report.get("missing_keys", ()))
    return Encoder(model.float(), pieces, can_answer, tokenizer)


def load_tokenizer(name: str) -> Any:
    """A model's tokeniser alone, from the hub or a folder."""
    _be_quiet()
    with explained(name):
        return _tokenizer(name)


def _tokenizer(source: str | Path) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):  # what it makes of missing files
        raise ValueError("Its tokeniser's vocabulary is missing.")
    return tokenizer


def _pieces(tokenizer: Any) -> Pieces:
    if not tokenizer.is_fast:
        raise ValueError("Its tokeniser does not know its pieces' offsets.")
    return Pieces(
        tokenizer.backend_tokenizer,
        tokenizer.model_input_names,
        tokenizer.pad_token_id or 0,
        tokenizer.cls_token_id,
        tokenizer.model_max_length,
    )


def _be_quiet() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
