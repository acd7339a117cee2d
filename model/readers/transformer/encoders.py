"""Loading an encoder: a plain BERT or RoBERTa by ourselves, and any other through transformers."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from safetensors.torch import load_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from nsqa.model.readers.transformer.bert import Bert, Config
from nsqa.model.readers.transformer.files import explained, model_folder

# A model or tokeniser that says otherwise is not a plain one.
_PLAIN = {
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "add_prefix_space": False,
    "trim_offsets": True,
    "model_input_names": None,
}


class Pieces(NamedTuple):
    """A tokeniser's Rust half, and what a batch needs to know beside it."""

    backend: Any
    inputs: list[str]  # the names of what the model takes
    pad: int
    cls: int | None
    longest: int  # -1 if it states no limit


class Encoder(NamedTuple):
    """A model with a head for answers, which is new unless it `can_answer`, and its tokeniser."""

    model: Any
    pieces: Pieces
    can_answer: bool
    tokenizer: Any = None  # transformers' own, which can be saved


def plain_encoder(name: str | Path) -> Encoder | None:
    """The model, if it is a whole and plain one that answers. It cannot be trained."""
    with explained(name):
        folder = model_folder(name)
    # Whatever is unusual or wrong, transformers either loads or explains. The tokeniser's
    # errors have no class of their own.
    with suppress(Exception):
        about: dict[str, Any] = {}
        for file in (folder / "tokenizer_config.json", folder / "config.json"):
            about |= json.loads(file.read_bytes()) if file.exists() else {}
        if _is_plain(about) and not (folder / "added_tokens.json").exists():
            model = Bert(Config(*(about[key] for key in Config._fields)))
            stored = load_file(folder / "model.safetensors")  # mapped, so read only where needed
            model.load_state_dict({key: stored[key] for key in model.state_dict()}, assign=True)
            return Encoder(model.float(), _pieces(folder, about), can_answer=True)
    return None


def _is_plain(about: dict[str, Any]) -> bool:
    tokenizer = f"{about['model_type'].title()}Tokenizer"
    return (
        about["model_type"] in ("bert", "roberta")
        and (about.get("tokenizer_class") or tokenizer).removesuffix("Fast") == tokenizer
        and all(about.get(key, usual) == usual for key, usual in _PLAIN.items())
    )


def _pieces(folder: Path, about: dict[str, Any]) -> Pieces:
    inputs, is_bert = ["input_ids", "attention_mask"], about["model_type"] == "bert"
    if is_bert or (folder / "tokenizer.json").exists():
        backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
    else:
        backend = Tokenizer(
            models.BPE.from_file(*(str(folder / f) for f in ("vocab.json", "merges.txt")))
        )
        backend.add_special_tokens(["<s>", "</s>", "<unk>", "<pad>", "<mask>"])
    marks = ("[SEP]", "[CLS]") if is_bert else ("</s>", "<s>")
    sep, cls = map(backend.token_to_id, marks)
    if sep is None or cls is None:
        raise ValueError("It has other special pieces.")
    # As in transformers, the settings win over what tokenizer.json says.
    if is_bert:
        inputs.append("token_type_ids")
        backend.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=about.get("tokenize_chinese_chars", True),
            strip_accents=about.get("strip_accents"),
            lowercase=about.get("do_lower_case", True),
        )
    else:
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        backend.post_processor = processors.RobertaProcessing(
            ("</s>", sep), ("<s>", cls), add_prefix_space=False
        )
    return Pieces(backend, inputs, about["pad_token_id"], cls, about.get("model_max_length", -1))
